/**
 * Numbers from 0 to 1, the same on every visit (the Park-Miller generator).
 * @param {number} seed
 */
export function seededRandom(seed) {
  let value = seed;
  return () => {
    value = (value * 48271) % 2147483647;
    return value / 2147483647;
  };
}
