import { isTable, tableOf } from "../../core/config/table.ts";

/** Fields for a request's body, as a profile's `extra_params` has them. */
export type Params = Record<string, unknown>;

/** What a model takes and refuses. Its name gives a first guess, which the vendor's refusals correct. */
export interface Traits {
  /** Its thinking counts against the output limit. */
  thinks: boolean;
  /** Makes it think less, or not at all. */
  thinkLess?: Params;
  /** Whether it takes `temperature` and `top_p`: both, one at a time, or neither. */
  sampling: "both" | "either" | "none";
  takesForcedCall: boolean;
  /** How closely it can be held to a format: to a schema, to any JSON object, or not at all. */
  format: "schema" | "object" | "none";
  /** Elsewhere a format is refused beside tools, or binds the whole reply so that no tool is ever called. */
  takesFormatBesideTools: boolean;
  /** Which earlier assistant turns must have their reasoning with them. */
  reasoningOn: "every_turn" | "own_turns" | "no_turn";
  /** It refuses a call in the history that has no thought signature. */
  signsCalls: boolean;
  limitName: "max_tokens" | "max_completion_tokens";
  seesImages: boolean;
}

const USUAL: Traits = {
  thinks: false,
  sampling: "both",
  takesForcedCall: true,
  format: "schema",
  takesFormatBesideTools: false,
  reasoningOn: "own_turns",
  signsCalls: false,
  limitName: "max_tokens",
  seesImages: true,
};

export const LOW_EFFORT = { reasoning_effort: "low" };
export const THINKING_OFF = { thinking: { type: "disabled" } };

/** Without what a gateway puts around it, as in `openai/gpt-5.4:nitro` or `us.anthropic.claude-opus-4-7`. */
export const bareName = (modelId: string): string =>
  modelId
    .toLowerCase()
    .replace(/^.*\//, "")
    .replace(/^(([a-z-]+\.)?(anthropic|openai|qwen|moonshotai|zai|google)\.|databricks-)/, "")
    .replace(/:(nitro|floor|exacto)$/, "");

/** `params` may switch thinking on or off, and with it much else. */
export function traitsOf(modelId: string, params: Params): Traits {
  const name = bareName(modelId);
  const isOn = thinkingSwitch(params);
  const family = FAMILIES.find(([pattern]) => pattern.test(name))?.[1];
  return { ...USUAL, thinks: isOn ?? /thinking|^qwq|^gpt-oss/.test(name), ...family?.(name, isOn) };
}

/** Undefined where the model is left to its default. */
function thinkingSwitch(params: Params): boolean | undefined {
  if (isTable(params.thinking)) return params.thinking.type !== "disabled";
  const [reasoning, template] = [tableOf(params.reasoning), tableOf(params.chat_template_kwargs)];
  const setting = [
    ...[params.reasoning_effort, reasoning.effort, reasoning.enabled, reasoning.max_tokens],
    ...[params.think, params.enable_thinking, template.enable_thinking, template.thinking],
  ].find((value) => value !== undefined);
  return setting === undefined ? undefined : setting !== "none" && Boolean(setting);
}

/** The first number in the name: 5.6 for `gpt-5.6-sol`, 4.7 for `claude-opus-4-7`, 4 for `claude-opus-4-20250514`. */
export function versionOf(name: string): number {
  const [, major, minor = 0] = /(\d+)(?:[.-](\d)(?!\d))?/.exec(name) ?? [];
  // A name without one, such as `gemini-flash-latest`, stands for the newest.
  return major ? Number(`${major}.${minor}`) : Number.POSITIVE_INFINITY;
}

export const isOpenAis = (name: string): boolean => /^(ft:)?(gpt-(?!oss)|chatgpt-|o\d)/.test(name);

/** One of OpenAI's models that can reason, whether or not it does by default. */
export const canReason = (name: string): boolean => /^(gpt-[5-9]|o\d)/.test(name) && !name.includes("-chat");

type Family = (name: string, isOn: boolean | undefined) => Partial<Traits>;

const openAi: Family = (name, isOn) => {
  const isOffByDefault = /^gpt-5\.[1-4](?!.*(codex|pro))/.test(name);
  const thinks = canReason(name) && (isOn ?? !isOffByDefault);
  return {
    thinks,
    thinkLess: LOW_EFFORT,
    sampling: thinks || /^gpt-[6-9]/.test(name) ? "none" : "both",
    takesFormatBesideTools: true,
    // These refuse the old name, and many compatible servers ignore the new one.
    limitName: /^(gpt-[5-9]|o\d)/.test(name) ? "max_completion_tokens" : "max_tokens",
  };
};

const claude: Family = (name, isOn) => {
  const version = versionOf(name);
  const thinks = isOn ?? version >= 5;
  return {
    thinks,
    // The newest cannot have it switched off.
    thinkLess: version >= 4.6 ? { thinking: undefined, output_config: { effort: "low" } } : THINKING_OFF,
    sampling: thinks || version >= 4.7 ? "none" : "either",
    takesForcedCall: version <= 5,
    format: version >= 4.5 ? "schema" : "none",
    takesFormatBesideTools: true,
  };
};

const gemini: Family = (name) => ({
  thinks: versionOf(name) >= 2.5,
  thinkLess: LOW_EFFORT,
  signsCalls: versionOf(name) >= 3,
});

const deepSeek: Family = (name, isOn) => {
  const thinks = isOn ?? !/chat|v[23]/.test(name);
  return {
    ...{ thinks, thinkLess: THINKING_OFF, takesForcedCall: !thinks, format: "object", reasoningOn: "every_turn" },
    seesImages: !/-(chat|reasoner)$/.test(name),
  };
};

const kimi: Family = (name, isOn) => {
  const isRecent = versionOf(name) >= 2.5;
  const thinks = isOn ?? (isRecent || name.includes("thinking"));
  return {
    ...{ thinks, takesForcedCall: !thinks, reasoningOn: "every_turn" },
    thinkLess: versionOf(name) >= 3 ? LOW_EFFORT : THINKING_OFF,
    sampling: isRecent ? "none" : "both",
  };
};

const glm: Family = (name, isOn) => ({
  ...{ thinkLess: THINKING_OFF, takesForcedCall: false, format: "object" },
  thinks: isOn ?? versionOf(name) >= 4.5,
  seesImages: !/^glm-(4\.[67]|5(\.[12])?)$/.test(name),
});

const qwen: Family = (name) =>
  /plus|flash|turbo|max/.test(name)
    ? { thinkLess: { enable_thinking: false }, format: "object", seesImages: !/^qwen-(plus|flash|turbo)/.test(name) }
    : {};

const FAMILIES: [{ test(name: string): boolean }, Family][] = [
  [{ test: isOpenAis }, openAi],
  [/claude/, claude],
  [/gemini/, gemini],
  [/^deepseek/, deepSeek],
  [/^kimi/, kimi],
  [/^glm-/, glm],
  [/^qwen/, qwen],
];
