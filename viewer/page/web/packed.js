const DIGIT_VALUES = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach((digit, value) => {
  DIGIT_VALUES[digit.charCodeAt(0)] = value;
});

/** Reads the numbers that data_pack() wrote. */
export class Packed {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.at = 0;
  }

  more() {
    return this.at < this.text.length;
  }

  next() {
    let digit = DIGIT_VALUES[this.text.charCodeAt(this.at++)];
    const negative = digit & 1;
    let number = (digit & 31) >> 1;
    for (let weight = 16; digit > 31; weight *= 32) {
      digit = DIGIT_VALUES[this.text.charCodeAt(this.at++)];
      number += (digit & 31) * weight;
    }
    return negative ? -number : number;
  }
}

/**
 * The first index whose value is above `limit`, in values that rise.
 * @param {ArrayLike<number>} values
 * @param {number} limit
 * @param {number} low where to start looking
 */
export function firstAbove(values, limit, low = 0) {
  for (let high = values.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (values[middle] > limit) high = middle;
    else low = middle + 1;
  }
  return low;
}
