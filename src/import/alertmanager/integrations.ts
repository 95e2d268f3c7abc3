import { isTable, type Table } from "../../../core/config/table.ts";
import type { Output } from "../output.ts";

/** Our target for one integration of a receiver, or why there is none. */
export type Mapped = { target: string } | { why: string };

/** Reads a key of the integration, or else its counterpart under `global`. */
type Setting = (key: string, globalKey?: string) => string;

/** Writes a table once, however many integrations share it, and returns its id. `variables` are its secret keys. */
type Share = (section: string, table: Table & { type: string }, variables: string[], distinctBy?: string) => string;

const isTemplate = (text: string) => text.includes("{{");
const hostOf = (url: string) => (URL.canParse(url) ? new URL(url).hostname : undefined);

function slack(setting: Setting, share: Share, { notes }: Output): Mapped {
  const [channel, host = "slack.com"] = [setting("channel"), hostOf(setting("api_url", "slack_api_url"))];
  if (!/(^|\.)slack\.com$/.test(host)) return { why: "its address is not Slack's own" };
  if (!/^#?[\p{L}\p{N}_.-]+$/u.test(channel)) return { why: "it names no fixed channel" };
  const id = share("channels", { type: "slack" }, ["bot_token", "app_token"]);
  const isId = /^[CG][A-Z\d]{8,}$/.test(channel);
  notes.add("Slack needs an app in place of incoming webhooks: see docs/channels/slack.md. Invite it to each channel.");
  if (!isId) notes.add(`Replace each ${id}:#name with ${id}:ID, the channel's id. Cards are not updated until then.`);
  return { target: `${id}:${isId ? channel : channel.replace(/^#?/, "#")}` };
}

function telegram(setting: Setting, share: Share): Mapped {
  const [chat, thread, url] = [
    setting("chat_id"),
    setting("message_thread_id"),
    setting("api_url", "telegram_api_url"),
  ];
  if (!/^-?\d+$/.test(chat)) return { why: "it has no chat_id" };
  const origin = hostOf(url) && hostOf(url) !== "api.telegram.org" ? new URL(url).origin : undefined;
  const bot = setting("bot_token") + setting("bot_token_file");
  const id = share("channels", { type: "telegram", api_url: origin }, ["token"], bot);
  return { target: `${id}:${chat}${Number(thread) > 0 ? `#${thread}` : ""}` };
}

/** A notifier wakes a person, and is no target of a route. */
const forPeople = (id: string, address: string): Mapped => ({
  why: `[notifiers.${id}] reaches people and not lists, so add contacts = ["${id}:${address}"] to those who are paged`,
});

function email(setting: Setting, share: Share): Mapped {
  const [, host, port] = /^([\w.-]+):([1-9]\d{0,3})$/.exec(setting("smarthost", "smtp_smarthost")) ?? [];
  const from = /[\w.+-]+@[\w-]+(\.[\w-]+)+/.exec(setting("from", "smtp_from"))?.[0];
  if (!host || !from) return { why: "mail reaches people and not lists, through a [notifiers.*] table" };
  const username = setting("auth_username", "smtp_auth_username") || undefined;
  const isPlain = !username && port !== "465" && /^(false|no)$/i.test(setting("require_tls", "smtp_require_tls"));
  const table = { type: "smtp", host, port: Number(port), tls: isPlain ? "none" : undefined, from, username };
  return forPeople(share("notifiers", table, username ? ["password"] : []), "ADDRESS");
}

const pushover = (setting: Setting, share: Share): Mapped =>
  forPeople(share("notifiers", { type: "pushover" }, ["token"], setting("token") + setting("token_file")), "USER_KEY");

const pager = (): Mapped => ({ why: "a rota and an escalation policy take its place: see docs/on-call.md" });
const bot = (page: string) => (): Mapped => ({ why: `it needs a bot of its own: see docs/channels/${page}.md` });

const INTEGRATIONS: Record<string, (setting: Setting, share: Share, output: Output) => Mapped> = {
  ...{ slack, telegram, email, pushover },
  ...{ pagerduty: pager, opsgenie: pager, victorops: pager, incidentio: pager },
  ...{ discord: bot("discord"), wechat: bot("wecom"), mattermost: bot("mattermost") },
  webhook: () => ({ why: "it expects Alertmanager's own messages, which Dutyroom does not send" }),
};

/** No secret is copied: each becomes the name of a variable. */
export function integrationMapper(global: Table, output: Output): (kind: string, settings: unknown) => Mapped {
  const ids = new Map<string, string>();
  const share: Share = (section, table, variables, distinctBy) => {
    const key = JSON.stringify([table, distinctBy]);
    const known = ids.get(key);
    if (known) return known;
    const id = output.reserve(section, `am-${table.type}`);
    const names = variables.map((name) => [`${name}_env`, `${id.slice(3)}_${name}`.replace(/\W/g, "_").toUpperCase()]);
    output.write(section, id, { ...table, ...Object.fromEntries(names) });
    if (names.length > 0)
      output.notes.add(
        `[${section}.${id}] sends nothing until you set ${names.map(([, name]) => name).join(" and ")}.`,
      );
    ids.set(key, id);
    return id;
  };
  return (kind, settings) => {
    const setting: Setting = (key, globalKey = "") => {
      const value = (isTable(settings) && settings[key]) || global[globalKey];
      return typeof value === "string" && !isTemplate(value) ? value : "";
    };
    const map = Object.hasOwn(INTEGRATIONS, kind) ? INTEGRATIONS[kind] : undefined;
    return map?.(setting, share, output) ?? { why: "Dutyroom has nothing like it" };
  };
}
