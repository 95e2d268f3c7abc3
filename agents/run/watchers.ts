import { API_CHANNEL, type Origin } from "../../core/chat/address.ts";
import type { MessageInput, TaskInput } from "../../core/sessions/input.ts";

type Work = (MessageInput | TaskInput) & { resumes?: string };

/** The approval whose decision the run takes up. API clients follow such a run under the approval's id. */
const approvalBehind = (input: Work) => input.resumes ?? (input.kind === "task" ? input.follows : undefined);

const isFromApi = (input: Work) => input.kind === "message" && input.origin.channel === API_CHANNEL;

/** Where the run's progress is wanted. */
export function watchedFrom(input: Work): Origin | undefined {
  const ref = approvalBehind(input);
  if (ref && (input.kind === "task" || isFromApi(input))) return { channel: API_CHANNEL, chat: "", ref };
  return input.kind === "message" && input.live ? input.origin : undefined;
}

/** For an API client, which reads the result from the database. */
export const isFollowed = (input: Work): boolean => isFromApi(input) || Boolean(approvalBehind(input));
