import { randomBytes } from "node:crypto";
import { z } from "zod";
import { vendorAt, vendors } from "../../agents/models/vendors.ts";
import { platforms } from "../../channels/registry.ts";
import { httpUrl, text } from "../../core/config/fields.ts";
import { fromPackageRoot } from "../../core/db/package-root.ts";
import { inLanguage, LANGUAGES, type Language } from "../../core/util/language.ts";
import { alertSourceSchema } from "../../ops/alerts/senders/registry.ts";
import type { Interview } from "./interview.ts";

const NONE = "none";
const OTHER = "other";

type Table = Record<string, string | string[] | undefined>;

/** A config in the making. */
export interface Draft {
  sections: Record<string, Record<string, Table>>;
  /** What is left for the person to do, in their language. */
  steps: string[];
}

const newSecret = () => randomBytes(24).toString("hex");
const manual = (page: string) => fromPackageRoot(`docs/${page}.md`);
const optionalId = z.string().regex(/^\S+$/, "must be an id, with no spaces").optional();
const snsTopic = z.string().regex(/^arn:[\w-]+:sns:\S+$/, "must have the form arn:aws:sns:REGION:ACCOUNT:NAME");

export async function interviewForConfig(interview: Interview): Promise<Draft> {
  const draft: Draft = { sections: {}, steps: [] };
  const language = await interview.choose("Language / 语言", LANGUAGES);
  interview.t = inLanguage(language);
  await askModel(interview, draft);
  const channel = await askChat(interview, draft, language);
  await askAlerts(interview, draft, channel);
  const question = interview.t("Prometheus URL (Enter to skip)", "Prometheus 地址（回车跳过）");
  const url = await interview.ask(question, httpUrl.optional());
  if (url) draft.sections.sources = { prometheus: { type: "prometheus", url } };
  return draft;
}

async function askModel(interview: Interview, { sections }: Draft): Promise<void> {
  const { t } = interview;
  const question = t("Model (other: any OpenAI-compatible server)", "模型（other：任何兼容 OpenAI 的服务）");
  const provider = await interview.choose(question, [NONE, ...vendors.keys(), OTHER]);
  if (provider === NONE) return;
  const vendor = vendors.get(provider);
  if (vendor?.defaultModel) {
    sections.profiles = { main: { provider, model_id: vendor.defaultModel, api_key_env: vendor.keyVariable } };
    return;
  }
  const base_url = await interview.ask(t("Address of its API", "API 地址"), httpUrl, vendor?.baseUrl);
  const model_id = await interview.ask(t("Name of the model", "模型名称"), text);
  const keyed = vendorAt(base_url)?.keyVariable;
  const needsKey =
    !vendor && !keyed && (await interview.choose(t("Does it need a key?", "需要密钥吗？"), ["yes", "no"]));
  const api_key_env = needsKey === "yes" ? "MODEL_API_KEY" : keyed;
  sections.profiles = { main: { provider: vendor ? provider : "openai_compatible", model_id, base_url, api_key_env } };
}

/** Returns the channel's id, which is its type. */
async function askChat(interview: Interview, { sections, steps }: Draft, language: Language) {
  const { t } = interview;
  const type = await interview.choose(t("Chat platform", "聊天平台"), [NONE, ...platforms.keys()]);
  if (type === NONE) return undefined;
  const { asks = {}, variables = {}, madeSecret } = platforms.get(type) ?? {};
  const channel: Table = { type, language, ...(madeSecret && { [madeSecret]: newSecret() }) };
  for (const [key, [label, schema]] of Object.entries(asks)) channel[key] = await interview.ask(label, schema);
  for (const [key, variable] of Object.entries(variables)) channel[`${key}_env`] = variable;
  sections.channels = { [type]: channel };
  const page = manual(`channels/${type}`);
  steps.push(t(`Set up the chat's side as ${page} says.`, `按 ${page} 完成平台一侧的设置。`));

  const question = t(
    "Your user id there, to make you an admin (Enter to skip)",
    "你的用户 ID，用于设为管理员（回车跳过）",
  );
  const user = await interview.ask(question, optionalId);
  if (user) sections.people = { admin: { role: "admin", accounts: [on(type, user)] } };
  else {
    const table = `\n  [people.admin]\n  role = "admin"\n  accounts = ["${type}:USER_ID"]`;
    steps.push(
      t(
        `Strangers are turned away. Once it runs, write to the bot: its reply names your account. Add that and restart:${table}`,
        `陌生人会被拒绝。启动后给机器人发条消息，回复里有你的账号。把它写入配置并重启：${table}`,
      ),
    );
  }
  return type;
}

/** `/whoami` prints ids with the channel before them, and people paste that. */
const on = (channel: string, id: string) => (id.startsWith(`${channel}:`) ? id : `${channel}:${id}`);

async function askAlerts(interview: Interview, { sections, steps }: Draft, channel: string | undefined) {
  const { t } = interview;
  const types = alertSourceSchema.options.map(({ shape }) => shape.type.value);
  const type = await interview.choose(t("Alert source", "告警来源"), [NONE, ...types]);
  if (type === NONE) return;
  const topic = type === "cloudwatch" && (await interview.ask(t("ARN of the SNS topic", "SNS 主题的 ARN"), snsTopic));
  const question = t("Id of the chat for alerts (Enter for the admins)", "接收告警的群 ID（回车则发给管理员）");
  const chat = channel && (await interview.ask(question, optionalId));
  // Sentry signs with a secret of its own making.
  const secret = type === "sentry" ? { secret_env: "SENTRY_CLIENT_SECRET" } : { secret: newSecret() };
  sections.alert_sources = {
    [type]: { type, ...secret, ...(topic && { topics: [topic] }), deliver_to: chat ? [on(channel, chat)] : undefined },
  };
  const [url, page] = [`http://127.0.0.1:8787/alerts/${type}`, manual("alert-sources")];
  steps.push(
    t(
      `Point ${type} at ${url}, with the secret under [alert_sources.${type}]. See ${page}.\nIf it is on another machine, set host and public_url under [server].`,
      `让 ${type} 把告警发到 ${url}，密钥见 [alert_sources.${type}]。详见 ${page}。\n若它在另一台机器上，请设置 [server] 的 host 和 public_url。`,
    ),
  );
}
