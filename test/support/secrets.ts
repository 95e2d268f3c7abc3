/** Text that ends in a URL's password, placed so that a cut at `length` leaves its start and no way to know it. */
export const passwordAcross = (length: number): string =>
  `${"x".repeat(length - 60)} postgres://app:hunter${"q".repeat(80)}@db`;
