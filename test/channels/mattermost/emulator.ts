import type { WebSocket } from "ws";
import { type Clock, SECOND_MS } from "../../../core/util/clock.ts";
import type { Emulator } from "../emulator.ts";
import { postCallback } from "../support/callbacks.ts";
import { sendGate } from "../support/faults.ts";
import { type ServerRequest, startServer } from "../support/server.ts";
import { refusal, restApi } from "./rest.ts";
import { createWorkspace, newId } from "./workspace.ts";

const API = "/chat/api/v4";

/** A Mattermost server under a sub-path, with rate limiting switched on. */
export async function startMattermostEmulator(clock: Clock) {
  const token = newId();
  let revoked = false;
  const authorised = ({ headers }: ServerRequest) =>
    !revoked && headers.authorization?.toLowerCase() === `bearer ${token}`;

  const nextSeq = new WeakMap<WebSocket, number>();
  function emit(socket: WebSocket, event: string, data: object) {
    const seq = nextSeq.get(socket) ?? 0;
    nextSeq.set(socket, seq + 1);
    socket.send(JSON.stringify({ event, data, broadcast: {}, seq }));
  }
  function announce(data: object) {
    if (!revoked) for (const socket of server.sockets) emit(socket, "posted", data);
  }

  const gate = sendGate(clock, { chat: [], account: [{ count: 10, perMs: SECOND_MS }] });
  const workspace = createWorkspace(clock, announce);
  const rest = restApi(workspace, gate);
  const server = await startServer({
    http(request) {
      if (!request.path.startsWith(API)) return { status: 404 };
      if (!authorised(request)) return refusal(401, "api.context.session_expired.app_error");
      return rest(request.path.slice(API.length), request);
    },
    refuseSocket: ({ path }) => (path === `${API}/websocket` ? undefined : 404),
    socket(socket, request) {
      if (!authorised(request)) return socket.close();
      emit(socket, "hello", { connection_id: newId(), server_version: "11.0.0" });
      socket.on("message", (frame) => {
        socket.send(JSON.stringify({ status: revoked ? "FAIL" : "OK", seq_reply: JSON.parse(String(frame)).seq }));
      });
    },
  });

  /** What the server posts when someone presses a button, and where. */
  function pressOf(ref: string | undefined, label: string, user_id: string) {
    const post = workspace.history.find(({ id }) => id === ref);
    const action = post?.props.attachments?.flatMap(({ actions }) => actions).find(({ name }) => name === label);
    if (!post || !action) throw new Error(`There is no button ${label}`);
    const { url, context } = action.integration;
    return { url, press: { user_id, channel_id: post.channel_id, post_id: post.id, trigger_id: newId(), context } };
  }

  const emulator: Emulator = {
    server,
    settings: { type: "mattermost", url: `${server.url}/chat/`, token },
    impatientSettings: { heartbeat: "200ms" },
    secrets: [token],
    groups: [workspace.group.id],
    users: [workspace.alice.id, workspace.bob.id],
    posts: workspace.shown,
    limits: gate.limits,
    hostile: ["@bob, (@ALL) end.@here"],

    async say({ chat, user, text, mention, thread, file, bot, card }) {
      const fileId = newId();
      if (file) workspace.files.set(fileId, file);
      const post = workspace.addPost(bot === "self" ? workspace.bot.id : user, {
        channel_id: workspace.channelOf(chat).id,
        message: mention ? `@${workspace.bot.username} ${text}` : text,
        root_id: thread,
        file_ids: file && [fileId],
        props: bot === "other" ? { from_bot: "true" } : {},
        ...(card && {
          message: "",
          props: {
            from_webhook: "true",
            attachments: [{ title: text, text: card.body, fields: [{ title: card.field[0], value: card.field[1] }] }],
          },
        }),
      });
      return { ref: post.id };
    },
    async press({ ref }, label, user) {
      const { url, press } = pressOf(ref, label, user);
      void postCallback(url, { headers: {}, body: JSON.stringify(press) });
      return {};
    },
    sendMalformed: () => announce({ post: '{"id":', channel_type: "O" }),
    failNextSend: gate.failNextSend,
    removeChat(chat) {
      workspace.channelOf(chat).archived = true;
    },
    revoke() {
      revoked = true;
    },
  };
  return { ...emulator, workspace, pressOf };
}
