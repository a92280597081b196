/**
 * One value in the browser's storage, for this tab or for the device. If storage is forbidden or full, nothing is kept.
 * @template T
 */
export class Stored {
  /**
   * @param {"sessionStorage" | "localStorage"} area
   * @param {string} name
   */
  constructor(area, name) {
    this.area = area;
    this.key = `seckill.${name}`;
  }

  /** @returns {T | undefined} */
  read() {
    try {
      return JSON.parse(window[this.area].getItem(this.key) ?? "null") ?? undefined;
    } catch {
      return undefined;
    }
  }

  /**
   * @param {T | undefined} value Undefined removes it.
   * @returns {boolean} Whether it was kept.
   */
  write(value) {
    try {
      if (value === undefined) window[this.area].removeItem(this.key);
      else window[this.area].setItem(this.key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }

  /** Reads a value that may be used only once. */
  take() {
    const value = this.read();
    this.write(undefined);
    return value;
  }
}
