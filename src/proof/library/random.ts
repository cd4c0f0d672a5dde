export type Random = () => number;

/** Mulberry32: the same numbers in [0, 1) every time. */
export function seeded(): Random {
  let state = 0x9e3779b9;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Favours the front of the list, where the likeliest values stand. */
export function pick<Item>(items: readonly Item[], random: Random): Item {
  return items[Math.floor(random() ** 2 * items.length)] as Item;
}
