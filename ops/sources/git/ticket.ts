import { oneLine } from "../../../core/util/text.ts";

const ZERO_WIDTH_SPACE = "\u200b";

const withoutMentions = (text: string): string => text.replaceAll("@", `@${ZERO_WIDTH_SPACE}`);

export const ticketTitle = (title: string): string => withoutMentions(oneLine(title));

/**
 * A ticket quotes alerts and logs. In a code block they cannot mention anyone, load an image or run a quick action.
 * GitLab has looked for quick actions with its own idea of a code block, so a leading slash is disarmed as well.
 */
export function ticketBody(body: string): string {
  const longestRun = (body.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return `${fence}\n${withoutMentions(body).replace(/^([^\S\n\r]*)\//gm, `$1${ZERO_WIDTH_SPACE}/`)}\n${fence}`;
}
