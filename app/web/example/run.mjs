// Runs the compiled purchase against a temporary `seckill dev`. `make test-client` calls this script.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const seckill = fileURLToPath(new URL("../../../bin/seckill", import.meta.url));
const purchase = fileURLToPath(new URL("../node_modules/.example/purchase.mjs", import.meta.url));
const startTimeoutMs = 180_000;
const purchaseTimeoutMs = 30_000;
const stopTimeoutMs = 60_000;

/** @param {number} count */
async function freeAddresses(count) {
  // All the ports stay open until the last is chosen, so that no two are the same.
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => /** @type {import("node:net").AddressInfo} */ (server.address()).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports.map((port) => `127.0.0.1:${port}`);
}

/** Makes an empty SECKILL_HOME that shares any servers that conda has installed in the real one. */
function makeHome() {
  const home = mkdtempSync(join(tmpdir(), "seckill-client-"));
  const realHome = process.env.SECKILL_HOME || join(homedir(), ".seckill");
  symlinkSync(join(realHome, "conda"), join(home, "conda"));
  return home;
}

/**
 * Leaves out the user's own settings, which could send this test's events to a real shop.
 * @param {string} home
 */
function environment(home) {
  const kept = Object.entries(process.env).filter(([name]) => !name.startsWith("SECKILL_"));
  return { ...Object.fromEntries(kept), SECKILL_HOME: home, SECKILL_SERVERS: process.env.SECKILL_SERVERS || "auto" };
}

/** @param {import("node:stream").Readable} output */
async function waitUntilRunning(output) {
  for await (const line of createInterface({ input: output })) {
    if (line.startsWith("seckill is running")) return;
    console.log(line);
  }
  throw new Error(`seckill dev stopped, or was not ready within ${startTimeoutMs / 1000} s`);
}

const [address, opsAddress] = await freeAddresses(2);
const home = makeHome();
const env = environment(home);
const dev = spawn(seckill, ["dev", "--listen", address, "--ops-listen", opsAddress], {
  env,
  stdio: ["ignore", "pipe", "inherit"],
  // In its own process group it gets no Ctrl-C from the terminal. A second signal would cut its shutdown short.
  detached: true,
});
const exited = once(dev, "exit");

function stopDev() {
  if (dev.killed) return;
  dev.kill("SIGTERM");
  setTimeout(() => dev.kill("SIGKILL"), stopTimeoutMs).unref();
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stopDev);
setTimeout(stopDev, startTimeoutMs).unref();

try {
  await waitUntilRunning(dev.stdout);
  dev.stdout.resume();
  const profile = JSON.parse(readFileSync(join(home, "dev", "profile.json"), "utf8"));
  const token = execFileSync(seckill, ["token", "ann"], { env, encoding: "utf8" }).trim();
  execFileSync(process.execPath, [purchase], {
    env: { SECKILL_URL: `http://${address}`, SECKILL_ADMIN_KEY: profile.admin_key, SHOPPER_TOKEN: token },
    stdio: "inherit",
    timeout: purchaseTimeoutMs,
  });
} finally {
  stopDev();
  await exited;
  rmSync(home, { recursive: true, force: true });
}
