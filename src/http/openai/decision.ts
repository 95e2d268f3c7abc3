/** A message that decides a request for approval, whose id it captures. */
export const DECISION = /^[/!／！](?:approve|deny)\s+(?:#\d+\s*)?([a-z\d-]+)$/i;
