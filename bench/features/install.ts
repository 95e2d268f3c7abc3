import { EventEmitter, on, once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startServer } from "../../test/channels/support/server.ts";
import { startScriptedModel } from "../../test/support/scripted-model/server.ts";
import { HEADERS, SECRET, type Servers } from "../servers.ts";
import { ANSWER } from "../speed/outside.ts";
import type { Mode } from "../speed/site.ts";
import { type Size, sentence, times } from "./sizes.ts";

const GIVE_UP_MS = 120_000;

/** The model's answer and nothing else, so not a report that quotes it. */
export const ANSWERED = /^All is well\.\s*$/;

/** What the model calls when a question opens with one of these words. */
const CALLS: Record<string, { name: string; args?: Record<string, unknown> }> = {
  Check: { name: "host_memory" },
  Restart: { name: "restart" },
  Choose: { name: "ask_user", args: { question: "Which one?", choices: ["this", "that"] } },
  Share: { name: "delegate", args: { tasks: [{ name: "look", member: "logs", brief: "Look at the logs." }] } },
};

async function startModel(servers: Servers) {
  const model = await startScriptedModel(({ lastUserText, toolResults }) => {
    const call = CALLS[/\b(Check|Restart|Choose|Share) it\b/.exec(lastUserText)?.[1] ?? ""];
    return call && toolResults.length === 0 ? { toolCalls: [call] } : ANSWER;
  });
  servers.afterwards(model.stop);
  return model;
}

/** Stands in for ntfy. */
async function startNtfy(servers: Servers) {
  const pushes = new EventEmitter();
  const { url, stop } = await startServer({
    http({ method, json }) {
      if (method === "GET") return { body: { healthy: true } };
      pushes.emit("title", json().title);
      return { body: { id: crypto.randomUUID(), topic: json().topic } };
    },
  });
  servers.afterwards(stop);

  /** The code that `cause` has sent to a new contact. */
  async function codeAfter(cause: () => Promise<unknown>): Promise<string> {
    const pushed = once(pushes, "title", { signal: AbortSignal.timeout(GIVE_UP_MS) });
    const [[title]] = await Promise.all([pushed, cause()]);
    return String(title).slice(0, 6);
  }
  return { url, codeAfter };
}

/** Runbooks, and a plugin to install. */
function writeFiles(dataDir: string, { services }: Size) {
  for (const folder of ["runbooks", "kit/.claude-plugin", "kit/commands"])
    mkdirSync(join(dataDir, folder), { recursive: true });
  writeFileSync(join(dataDir, "kit/.claude-plugin/plugin.json"), '{"name":"kit"}');
  writeFileSync(join(dataDir, "kit/commands/look.md"), "Look at $ARGUMENTS.");
  for (let n = 0; n < services / 4; n++)
    writeFileSync(join(dataDir, `runbooks/${n}.md`), times(5, () => `# ${sentence()}\n\n${sentence()}\n`).join("\n"));
}

const tablesFor = ({ people, services }: Size) => [
  ...times(people, (n) => `people.user${n} = { role = "${n ? "operator" : "admin"}", accounts = ["hook:user${n}"] }`),
  ...times(services, (n) => {
    const calls = [...new Set([n >> 1, n >> 3])].filter((other) => other < n).map((other) => `"service-${other}"`);
    return `services.service-${n} = { owner = "user${n % people}", dependencies = [${calls}] }`;
  }),
  ...times(people / 5, (n) => {
    const members = times(5, (at) => `"user${n * 5 + at}"`);
    return `rotas.rota${n} = { people = [${members}], timezone = "Europe/Berlin", start = "2026-01-05" }
      escalations.policy${n} = { notify = ["oncall:rota${n}"] }`;
  }),
];

/** The built program, configured for an install of this size, with an empty database. */
export async function openInstall(servers: Servers, mode: Mode, size: Size) {
  const [dataDir, model] = [servers.folder(), await startModel(servers)];
  writeFiles(dataDir, size);
  const databaseUrl = mode === "cluster" ? (await servers.postgres()).url : undefined;
  const cluster = databaseUrl && {
    DUTYROOM_DATABASE_URL: databaseUrl,
    DUTYROOM_REDIS_URL: (await servers.redis()).url,
  };
  const env = { ...cluster, DUTYROOM_AUDIT_KEY: SECRET, NODE_OPTIONS: process.env.BENCH_NODE_OPTIONS };
  const { base_url, api_key } = model.profile();
  const ntfy = await startNtfy(servers);
  const toml = `profiles.main = { model_id = "bench", base_url = "${base_url}", api_key = "${api_key}", prices = { input = 0.01, output = 0.01 } }
    alert_sources.paged = { type = "alertmanager", secret = "${SECRET}", deliver_to = ["hook:ops"] }
    monitors.backup = { period = "1d", secret = "${SECRET}" }
    change_sources.ci = { type = "generic", secret = "${SECRET}" }
    notifiers.push = { type = "ntfy", url = "${ntfy.url}" }
    agents.sre.members = ["logs"]
    knowledge_bases.runbooks.path = "runbooks"
    tools.restart = { description = "Restarts it", effect = "write", command = ["/bin/echo", "Restarted"] }
    ${tablesFor(size).join("\n")}`;
  const { url, chat, program } = await servers.serve({ toml, env, dataDir });

  /** The body of a successful answer. */
  async function request(method: string, path: string, body?: unknown, more = {}): Promise<string> {
    const headers = { ...(body ? HEADERS : { authorization: HEADERS.authorization }), ...more };
    const signal = AbortSignal.timeout(GIVE_UP_MS);
    const response = await fetch(url + path, { method, headers, signal, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return text;
  }

  const messages = new EventEmitter();
  chat.respond = ({ text }) => {
    messages.emit("text", text);
    return 200;
  };

  /** The first message in any chat that fits, once `cause` has begun. */
  async function hear(expected: RegExp, cause: () => Promise<unknown>): Promise<RegExpExecArray> {
    const [texts, before] = [on(messages, "text", { signal: AbortSignal.timeout(GIVE_UP_MS) }), chat.received.length];
    await cause();
    try {
      for await (const [text] of texts) {
        const found = expected.exec(text);
        if (found) return found;
      }
    } catch {
      // The time is up.
    }
    throw new Error(`Heard no ${expected}, but: ${chat.received.slice(before).map(({ text }) => text)}`);
  }

  const say = (text: string, expected: RegExp, { chat = "ops", user = "user0" } = {}) =>
    hear(expected, () => request("POST", "/channels/hook", { id: crypto.randomUUID(), chat, user, text }));

  /** Resolves with the number of the incident, once its card is in the chat. */
  async function fire(alertname: string, service: string, source = "am") {
    const labels = { alertname, service, severity: "critical" };
    const alerts = [{ status: "firing", labels, annotations: { summary: sentence() }, startsAt: new Date() }];
    const card = new RegExp(`#(\\d+).*${alertname}`);
    return Number((await hear(card, () => request("POST", `/alerts/${source}`, { alerts })))[1]);
  }

  const json = async <Answer>(...how: Parameters<typeof request>): Promise<Answer> => JSON.parse(await request(...how));
  return {
    url,
    size,
    program,
    env,
    store: { dataDir, databaseUrl },
    request,
    json,
    hear,
    say,
    codeAfter: ntfy.codeAfter,
    fire,
  };
}

export type Install = Awaited<ReturnType<typeof openInstall>>;
