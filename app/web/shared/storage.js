/**
 * One JSON value in the browser's storage, for this tab or for the device.
 * If storage is blocked or full, nothing is saved and nothing is thrown.
 * @template T
 */
export class StoredValue {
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
      const json = window[this.area].getItem(this.key) ?? "null";
      return JSON.parse(json) ?? undefined;
    } catch {
      return undefined;
    }
  }

  /**
   * @param {T | undefined} value Undefined removes it.
   * @returns {boolean} Whether the write succeeded.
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

  /** Reads the value and removes it. */
  take() {
    const value = this.read();
    this.write(undefined);
    return value;
  }
}
