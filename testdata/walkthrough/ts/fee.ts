/** Returns the price of a parcel, in cents. */
export function fee(grams: number): number {
  if (grams > 1000) {
    return 700;
  }
  return 400;
}
