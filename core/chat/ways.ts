/** How a person is reached beyond an ordinary message, from the mildest. */
export const WAYS = ["email", "push", "sms", "call"] as const;
export type Way = (typeof WAYS)[number];

/** One way to one person. `channel` is the id of a notifier, or of a channel whose platform has urgent messages. */
export interface Contact {
  way: Way;
  channel: string;
  /** A number, an address, a topic or a key; on a channel, the user's id. */
  address: string;
}

/** Written as NOTIFIER:ADDRESS. It is a contact for each of the notifier's ways. */
export type NotifierAddress = Omit<Contact, "way">;
