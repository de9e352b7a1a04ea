// Sets of frames, as lists of [first, last].

export function without(ranges, [first, last]) {
  return ranges
    .flatMap(([a, b]) => [[a, Math.min(b, first - 1)], [Math.max(a, last + 1), b]])
    .filter(([a, b]) => a <= b);
}

export function joined(ranges, [first, last]) {
  const touches = ([a, b]) => a <= last + 1 && b >= first - 1;
  const ends = [first, last, ...ranges.filter(touches).flat()];
  return [...ranges.filter((range) => !touches(range)), [Math.min(...ends), Math.max(...ends)]];
}

export const size = (ranges) => ranges.reduce((sum, [a, b]) => sum + b - a + 1, 0);
export const meets = (ranges, { start, end }) => ranges.some(([a, b]) => a <= end && b >= start);
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
