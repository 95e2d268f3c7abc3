export const ROLES = ["none", "viewer", "operator", "admin"] as const;
export type Role = (typeof ROLES)[number];

export const hasRole = (role: Role, needed: Role): boolean => ROLES.indexOf(role) >= ROLES.indexOf(needed);

/** Whoever asks for something. */
export interface Actor {
  /** The same across one person's accounts: `person:alice`, else `slack:U024`, `key:ID` or `system:alert`. */
  id: string;
  /** For display only; a sender can choose it. */
  name: string;
  role: Role;
  /** For a key that was made for somebody under `[people]`, their name. */
  person?: string;
}
