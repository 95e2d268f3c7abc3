import { directChat } from "../../../core/chat/address.ts";
import type { sendGate } from "../support/faults.ts";
import type { Reply, ServerRequest } from "../support/server.ts";
import { type Draft, newId, type Workspace } from "./workspace.ts";

const MAX_MESSAGE_CODE_POINTS = 16_383;

export const refusal = (status: number, id: string): Reply => ({
  status,
  body: { id, message: id, status_code: status },
});

/** The REST API, for a request whose token is good. `path` is what follows `/api/v4`. */
export function restApi(workspace: Workspace, gate: ReturnType<typeof sendGate>) {
  const { bot, users, channels, history, files, shown } = workspace;

  function write({ channel_id, message, props }: Draft, accept: () => Reply): Reply {
    const channel = channels.find(({ id }) => id === channel_id);
    if (!channel) return refusal(403, "api.context.permissions.app_error");
    if (channel.archived) return refusal(400, "api.post.create_post.can_not_post_to_deleted.error");
    if ([...message].length > MAX_MESSAGE_CODE_POINTS)
      return refusal(400, "model.post.is_valid.message_length.app_error");
    const actions = props?.attachments?.flatMap((card) => card.actions) ?? [];
    if (actions.some(({ id, integration }) => !/^[a-z\d]+$/i.test(id) || !integration.url)) {
      throw new Error("A button needs an id of letters and digits, and a URL");
    }
    return gate.pass<Reply>(channel_id, {
      accept,
      tooFast: (ms) => ({ status: 429, headers: { "retry-after": `${Math.ceil(ms / 1000)}` }, body: "limit exceeded" }),
      serverError: () => refusal(500, "app.post.save.app_error"),
      newCode: () => refusal(400, "app.post.something_new.app_error"),
    });
  }

  function create(draft: Draft): Reply {
    const root = history.find(({ id, channel_id }) => id === draft.root_id && channel_id === draft.channel_id);
    if (draft.root_id && root?.root_id !== "") return refusal(400, "api.post.create_post.root_id.app_error");
    return write(draft, () => {
      const post = workspace.addPost(bot.id, { ...draft, props: { ...draft.props, from_bot: "true" } });
      shown.push(workspace.read(post));
      return { status: 201, body: post };
    });
  }

  function page(channelId: string | undefined, query: URLSearchParams): Reply {
    const newestFirst = history.filter((post) => post.channel_id === channelId).reverse();
    const start = newestFirst.findIndex(({ id }) => id === query.get("before")) + 1;
    const posts = newestFirst.slice(start, start + Math.min(200, Number(query.get("per_page") ?? 60)));
    return { body: { order: posts.map(({ id }) => id), posts: Object.fromEntries(posts.map((p) => [p.id, p])) } };
  }

  async function upload(form: FormData): Promise<Reply> {
    const file = form.get("files");
    if (!form.has("channel_id") || !(file instanceof Blob))
      return refusal(400, "api.context.invalid_body_param.app_error");
    const id = newId();
    files.set(id, { name: file.name, mediaType: file.type, bytes: Buffer.from(await file.arrayBuffer()) });
    return { status: 201, body: { file_infos: [{ id }] } };
  }

  return (path: string, request: ServerRequest): Reply | Promise<Reply> => {
    const id = path.match(/[\da-f]{26}/)?.[0] ?? "";
    const post = history.find((candidate) => candidate.id === id);
    const missing = refusal(404, "app.get.app_error");
    switch (`${request.method} ${id ? path.replace(id, ":id") : path}`) {
      case "GET /users/me":
        return { body: bot };
      case "POST /users/ids":
        return { body: users.filter((user) => request.json().includes(user.id)) };
      case "GET /users/me/channels":
        return { body: channels.map(({ id, type, last_post_at }) => ({ id, type, last_post_at })) };
      case "POST /channels/direct": {
        const other = request.json().find((user: string) => user !== bot.id);
        return { status: 201, body: { id: workspace.channelOf(directChat(other)).id } };
      }
      case "GET /channels/:id/posts":
        return page(id, request.query);
      case "POST /posts":
        return create(request.json());
      case "GET /posts/:id":
        return post ? { body: post } : missing;
      case "PUT /posts/:id/patch":
        if (!post) return missing;
        return write({ ...post, ...request.json() }, () => {
          Object.assign(shown.find(({ ref }) => ref === id) ?? {}, workspace.read(Object.assign(post, request.json())));
          return { body: post };
        });
      case "POST /files":
        return request.form().then(upload);
      case "GET /files/:id":
        return files.has(id) ? { body: files.get(id)?.bytes } : missing;
      default:
        throw new Error(`Mattermost has no ${request.method} ${path}`);
    }
  };
}
