import { type ChannelHost, isRefusal } from "../../core/chat/channel.ts";
import { SECOND_MS } from "../../core/util/clock.ts";

/** Platforms wait three seconds for an acknowledgement, and storing must fit in them too. */
export const LOOKUP_BEFORE_STORING_MS = SECOND_MS;

/** For a platform whose events carry no names. It never fails, since a message matters more than its author's name. */
export function nameFinder(
  platform: string,
  host: ChannelHost,
  ask: (id: string, signal: AbortSignal) => Promise<string | undefined>,
) {
  // A lookup under way is shared, so that a person's second message cannot overtake their first.
  const names = new Map<string, Promise<string | undefined>>();
  const lookUp = (id: string) =>
    ask(id, AbortSignal.timeout(LOOKUP_BEFORE_STORING_MS)).catch((error) => {
      host.log.warn({ err: error }, `Could not look up a name in ${platform}`);
      if (!isRefusal(error)) names.delete(id);
      return undefined;
    });
  return (id: string): Promise<string | undefined> => {
    const name = names.get(id) ?? lookUp(id);
    names.set(id, name);
    return name;
  };
}
