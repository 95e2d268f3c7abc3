import { halfWidth, plainWords } from "../../core/chat/keyboard.ts";
import { didYouMean } from "../../core/config/suggest.ts";
import { invalid } from "./refusal.ts";

/** Phones and Chinese keyboards curl their quotes. */
const VALUE = String.raw`(?:["“”]([^"“”]*)["“”]|'([^']*)'|(\S*))\s*`;
const WORD = new RegExp(`^${VALUE}`);
const OPTION = new RegExp(`^([a-z_]+)[=＝]${VALUE}`, "i");

/** The config's keys, and the fields that they set. */
const FIELDS = new Map([
  ...["cron", "every", "at", "timezone", "prompt", "playbook", "sees", "timeout", "owner", "team"].map(
    (key) => [key, key] as const,
  ),
  ["to", "deliverTo"],
  ["deliver_to", "deliverTo"],
  ["deliver_when", "deliverWhen"],
  ["skip_dates", "skipDates"],
]);
const LISTS = ["deliverTo", "skipDates", "sees"];

export function firstWord(text: string): [word: string, rest: string] {
  const [all = "", ...forms] = WORD.exec(text) ?? [];
  return [forms[0] ?? forms[1] ?? plainWords(forms.join("")), text.slice(all.length)];
}

/** `key=value… prompt`. An empty value is null, which clears the field. */
export function parseOptions(text: string): Record<string, unknown> {
  const options: Record<string, unknown> = {};
  let rest = text;
  for (let found = OPTION.exec(rest); found; found = OPTION.exec(rest)) {
    const [all, key = "", ...forms] = found;
    const [field, written] = [FIELDS.get(key.toLowerCase()), forms.join("")];
    const value = field === "prompt" ? written : halfWidth(written).replace(/。$/, "");
    if (!field) {
      const hint = didYouMean(key, FIELDS.keys());
      throw invalid((t) => t(`There is no option "${key}".${hint}`, `没有“${key}”这个选项。${hint}`));
    }
    options[field] = value ? (LISTS.includes(field) ? value.split(/[,、]/).map((item) => item.trim()) : value) : null;
    rest = rest.slice(all.length);
  }
  // An option that was taken for part of the prompt would leave the schedule other than was meant.
  // `team=` is as likely to be a label in the prompt.
  const stray = [...FIELDS.keys()].find((key) => key !== "team" && new RegExp(`\\s${key}[=＝]`).test(rest));
  if (stray || (rest && options.prompt)) {
    throw invalid((t) =>
      t(
        'Put the options first, in quotes where they hold spaces, and then the prompt. Or write it as prompt="…".',
        '请先写选项（含空格的加引号），最后写提示词；或写成 prompt="…"。',
      ),
    );
  }
  return rest ? { ...options, prompt: rest } : options;
}
