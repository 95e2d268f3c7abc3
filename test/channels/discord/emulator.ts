import { randomUUID } from "node:crypto";
import { type Clock, DAY_MS, HOUR_MS, SECOND_MS } from "../../../core/util/clock.ts";
import type { Emulator } from "../emulator.ts";
import { sendGate } from "../support/faults.ts";
import { type Reply, type Server, type ServerRequest, startServer } from "../support/server.ts";
import { createGateway } from "./gateway.ts";
import { createGuild, DIRECT } from "./guild.ts";
import { refusal, restApi } from "./rest.ts";

const API = "/api/v10";

/** Discord's REST API, gateway and file store, with one server. */
export async function startDiscordEmulator(clock: Clock) {
  const token = randomUUID();
  const secrets = [token];
  let revoked = false;
  const accepts = (given: string) => !revoked && given === token;
  /** Tests may change these. `historyFaults` answer the next requests for history. */
  const state = { gatewayUrl: "", loginsUsedElsewhere: 0, historyFaults: [] as Reply[] };
  const unansweredPresses = new Set<string>();

  const gateway = createGateway(accepts, () => ({
    user: guild.bot,
    guilds: [{ id: guild.id, unavailable: true }],
    resume_gateway_url: server.wsUrl,
  }));
  const guild = createGuild(
    clock,
    (id) => `${server.url}/attachments/${id}?ex=${clock.now().getTime() + DAY_MS}`,
    (message) => gateway.announce("MESSAGE_CREATE", message),
  );
  const gate = sendGate(clock, {
    chat: [{ count: 5, perMs: 5 * SECOND_MS }],
    account: [{ count: 50, perMs: SECOND_MS }],
  });
  const rest = restApi(guild, gate, clock);
  const personWith = (id: string) => (id === guild.bob.id ? guild.bob : guild.alice);

  function serveFile({ path, query, headers }: ServerRequest): Reply {
    if (headers.authorization) throw new Error("The token was sent to the file store");
    const file = guild.history.find(({ id }) => path.endsWith(`/${id}`))?.file;
    return file && Number(query.get("ex")) > clock.now().getTime() ? { body: file.bytes } : { status: 404 };
  }

  const server: Server = await startServer({
    socket: gateway.serve,
    http(request) {
      if (request.path.startsWith("/attachments/")) return serveFile(request);
      if (!request.path.startsWith(API)) return { status: 404 };
      const path = request.path.slice(API.length);
      if (path.startsWith("/interactions/")) {
        const known = request.json().type === 6 && unansweredPresses.delete(path);
        return known ? { status: 204 } : refusal(404, 10062, "Unknown interaction");
      }
      if (!accepts(request.headers.authorization?.match(/^Bot (.+)/)?.[1] ?? ""))
        return refusal(401, 0, "Unauthorized");
      if (path !== "/gateway/bot")
        return (request.query.has("after") && state.historyFaults.shift()) || rest(path, request);
      const remaining = 1000 - state.loginsUsedElsewhere - gateway.identifies;
      const session_start_limit = { total: 1000, remaining, reset_after: HOUR_MS, max_concurrency: 1 };
      return { body: { url: state.gatewayUrl, shards: 1, session_start_limit } };
    },
  });
  state.gatewayUrl = server.wsUrl;
  const settings = { type: "discord", api_url: `${server.url}/api`, token };

  const emulator: Emulator = {
    server,
    settings,
    /** Discord sets the heartbeat, so asking for these settings is what shortens it. */
    get impatientSettings() {
      gateway.heartbeatMs = 300;
      return {};
    },
    secrets,
    groups: [guild.groupId],
    users: [guild.alice.id, guild.bob.id],
    posts: guild.shown,
    limits: gate.limits,
    hostile: [`<@${guild.bob.id}> <@&${guild.botRole}> ||hidden|| a__b__c <:x:1>`],

    async say({ chat, user, text, mention, thread, quote, file, bot, card }) {
      const parent = guild.placeOf(chat);
      const place = thread
        ? (guild.places.find(({ id }) => id === thread) ?? guild.startThread(parent, thread, "talk"))
        : parent;
      const author = bot === "self" ? guild.bot : { ...personWith(user), bot: bot === "other" };
      const content = mention ? `<@${guild.bot.id}> ${text}` : text;
      const message_reference = quote ? { message_id: quote } : undefined;
      const embeds = card && [
        { title: text, description: card.body, fields: [{ name: card.field[0], value: card.field[1] }] },
      ];
      return {
        ref: guild.addMessage(place, author, { content: card ? "" : content, embeds, file, message_reference }).id,
      };
    },
    async press({ ref }, label, userId) {
      const message = guild.history.find(({ id }) => id === ref);
      const button = message?.components?.flatMap((row) => row.components).find((one) => one.label === label);
      if (!message || !button) throw new Error(`There is no button ${label}`);
      const [id, pressToken, user] = [guild.newId(), randomUUID(), personWith(userId)];
      const path = `/interactions/${id}/${pressToken}/callback`;
      secrets.push(pressToken);
      unansweredPresses.add(path);
      gateway.announce("INTERACTION_CREATE", {
        ...{ id, type: 3, token: pressToken, channel: message.place, message: guild.toWire(message) },
        ...(message.place.type === DIRECT ? { user } : { member: { user } }),
        data: { component_type: 2, custom_id: button.custom_id },
      });
      return { acknowledged: () => !unansweredPresses.has(path) };
    },
    sendMalformed: () => gateway.announce("MESSAGE_CREATE", { id: 7 }),
    failNextSend: gate.failNextSend,
    removeChat: (chat) => void guild.places.splice(guild.places.indexOf(guild.placeOf(chat)), 1),
    revoke() {
      revoked = true;
    },
  };
  return Object.assign(emulator, { guild, gateway, state });
}
