import { z } from "zod";
import { ChannelError, type ChannelHost } from "../../core/chat/channel.ts";
import { clip } from "../../core/util/text.ts";
import { faultOfStatus, parseAnswer } from "../kit/failures.ts";
import { createHttp, type HttpAnswer, type HttpRequest } from "../kit/http.ts";
import type { MattermostSettings } from "./settings.ts";

export const PLATFORM = "Mattermost";
const PAGE_SIZE = 200;
/** The ids of a 400 that no retry mends. */
const FINAL = /^(model\.post\.is_valid\.|api\.context\.invalid_|api\.post\.create_post\.can_not_post_to_deleted)/;

export const withId = z.object({ id: z.string() });
export const userSchema = withId.extend({
  username: z.string(),
  create_at: z.number(),
  delete_at: z.number().optional(),
});
export type User = z.output<typeof userSchema>;

export const postSchema = withId.extend({
  create_at: z.number(),
  user_id: z.string(),
  channel_id: z.string(),
  root_id: z.string(),
  message: z.string(),
  type: z.string(),
  props: z.record(z.string(), z.unknown()).nullish(),
  metadata: z
    .object({ files: z.array(withId.extend({ name: z.string(), mime_type: z.string() })).nullish() })
    .nullish(),
});
export type Post = z.output<typeof postSchema>;

const postList = z.object({ order: z.array(z.string()), posts: z.record(z.string(), postSchema) });
const errorBody = z.object({ id: z.string(), message: z.string() });

/** The thread's first post is gone, or is itself a reply. */
export class BadRootError extends ChannelError {}

export const tokenRefused = (): ChannelError =>
  new ChannelError("credentials", "Mattermost refused the token; create a new one for the bot and set it as token.");

export type Api = ReturnType<typeof createApi>;

/** The vendor's client has no timeouts and loses the status of a 429, so the few calls needed are made directly. */
export function createApi({ url, token, proxy }: MattermostSettings, { clock }: ChannelHost) {
  const http = createHttp({ platform: PLATFORM, proxy, clock });
  const root = `${url}/api/v4`;
  const headers = { authorization: `Bearer ${token}` };

  async function call<T>(path: string, schema: z.ZodType<T>, request: HttpRequest): Promise<T> {
    const answer = await http.request(root + path, { ...request, headers });
    if (!answer.ok) throw failure(answer);
    return parseAnswer(PLATFORM, schema, answer.json);
  }

  return {
    call,
    socket: { url: `${root.replace(/^http/i, "ws")}/websocket`, headers },
    me: (signal: AbortSignal) => call("/users/me", userSchema, { signal }),
    post: (id: string, signal: AbortSignal) => call(`/posts/${encodeURIComponent(id)}`, postSchema, { signal }),
    file: (id: string, maxBytes: number, signal: AbortSignal) =>
      http.download(`${root}/files/${encodeURIComponent(id)}`, maxBytes, { headers, signal }),

    /** A channel's posts, newest first. The `since` parameter is avoided: it is unpaged and leaves gaps. */
    async *history(channelId: string, signal: AbortSignal): AsyncGenerator<Post> {
      for (let before = ""; ; ) {
        const path = `/channels/${encodeURIComponent(channelId)}/posts?per_page=${PAGE_SIZE}&before=${before}`;
        const { order, posts } = await call(path, postList, { signal });
        yield* order.flatMap((id) => posts[id] ?? []);
        if (order.length < PAGE_SIZE) return;
        before = order.at(-1) ?? "";
      }
    },
  };
}

function failure({ status, json, retryAfterMs }: HttpAnswer): ChannelError {
  if (status === 401) return tokenRefused();
  const error = errorBody.safeParse(json).data;
  const said = `Mattermost answered ${status}${error ? ` (${clip(error.message, 200)})` : ""}`;
  if (error?.id === "api.post.create_post.root_id.app_error") return new BadRootError("rejected", `${said}.`);
  // With no error id it is a proxy that speaks.
  const isFinal = error && ([403, 404, 413].includes(status) || FINAL.test(error.id));
  return new ChannelError(isFinal ? "rejected" : faultOfStatus(status), `${said}${remedyFor(status, error?.id)}.`, {
    retryAfterMs,
  });
}

function remedyFor(status: number, errorId: string | undefined): string {
  if (errorId === "model.post.is_valid.message_length.app_error") return "; set capabilities.max_text to 3600";
  if (status === 403) return "; add the bot to the team and the channel";
  return status === 404 || status < 400 ? "; check the url setting and the chat's id" : "";
}
