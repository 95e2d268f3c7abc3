import { halfWidth } from "../../core/chat/keyboard.ts";
import { inlineCode } from "../../core/chat/markdown.ts";
import type { Worded } from "../../core/util/language.ts";
import { clip } from "../../core/util/text.ts";
import { badPatternIn, formatMatcher, type Matcher } from "./matchers.ts";

// What could be read as matchers, but hardly as its writer meant them. Each is refused, with the way to write it.

/** Names the cause and the remedy, in Markdown that also reads well as plain text. */
export type Slip = Worded<string>;

const MOST_MATCHERS = 100;
const shown = (text: string) => inlineCode(clip(text.trim(), 60));
const [EQUAL, EITHER, OTHER] = ['`env="prod"`', '`team=~"db|web"`', '`team!="db"`'];

export const notAMatcher =
  (text: string): Slip =>
  (t) =>
    t(
      `${shown(text) || "This"} must be a matcher such as ${EQUAL}, ${OTHER} or ${EITHER}, with quotes around a value that holds spaces or punctuation.`,
      `无法识别 ${shown(text)}。匹配条件应形如 ${EQUAL}、${OTHER} 或 ${EITHER}，含空格或标点的值请加引号。`,
    );

/** In a value without quotes. */
export function slipInBareValue(written: string, { name, operator, value }: Matcher): Slip | undefined {
  const holdsMatcher = /[=≠]|!~/.test(value) && !/^(?:\w+:\/\/|\/[^=&]*\?)/.test(value);
  if (holdsMatcher || /^[!~]|["'“”„‘’«»「」『』…]/.test(value)) return notAMatcher(written);
  if (operator.endsWith("~") || !/[|*]|^\^|^[[(<{].*[\])>}]$/.test(value)) return undefined;
  const asPattern = shown(`${name}${operator.charAt(0)}~"a|b"`);
  return (t) =>
    t(
      `${shown(written)} compares letter for letter. For a pattern, write ${asPattern}. For exactly this text, put it in quotes.`,
      `${shown(written)} 是逐字比较。要按模式匹配请写 ${asPattern}；确实要匹配这段文字请加引号。`,
    );
}

/** In `service=cart升级`, the Chinese is as likely the reason as a part of the name. */
export function slipInJoinedValue(written: string, { value }: Matcher): Slip | undefined {
  if (!/^[!-~]+\p{Script=Han}/u.test(value)) return undefined;
  return (t) =>
    t(
      `${shown(written)} may end in a reason. Put a space before the reason, or the whole value in quotes.`,
      `${shown(written)} 的结尾可能是原因。请在原因前加空格，或给整个值加引号。`,
    );
}

/** For `team=db,web` and `team=db team=web`. */
export function severalValues({ name }: Matcher): Slip {
  const [any, none] = ["=~", "!~"].map((operator) => shown(`${name}${operator}"a|b"`));
  return (t) =>
    t(
      `A label has one value. For any of several, write ${any}, and for none of them ${none}.`,
      `一个标签只有一个值。匹配其中任意一个请写 ${any}，全部排除请写 ${none}。`,
    );
}

/** A matcher that was taken for the reason would leave a window wider than was meant. */
export function slipInReason(reason: string): Slip | undefined {
  // Neither the query of a link nor a sentence in quotes was meant as one.
  const plain = halfWidth(reason).replace(/https?:\/\/[!-~]*|["“][^\s"“”=!]+ +[^\s"“”=!][^"“”]*["”]/g, "_ ");
  const isMatcher = /[=≠]|!~|^[a-z_][\w.]*(?:[:~<>]+(?!\/\/)[^\s]|\s+(?:not\s+)?in\s*[([])|^\S*…$/i.test(plain);
  const goesOn = /^(?:(?:or|and|not|except|excluding|but|unless)\b|[|&]|除了|排除|不含|不包括|或)/i.test(plain);
  if (!isMatcher && !goesOn) return undefined;
  return (t) =>
    t(
      `${shown(reason)} would be only the reason, but reads like a matcher. Write it as one before the reason, such as ${EQUAL} or ${OTHER}, or reword it, or put the sentence in quotes.`,
      `${shown(reason)} 只会被当作原因，但看起来像匹配条件。请写成 ${EQUAL} 或 ${OTHER} 的形式放在原因之前，或换个说法，或给整句加引号。`,
    );
}

function slipInPattern(matcher: Matcher): Slip | undefined {
  const written = shown(formatMatcher(matcher));
  const bad = badPatternIn(matcher);
  if (bad)
    return (t) =>
      t(
        `${written} has a wrong regular expression: ${bad.message}.`,
        `${written} 的正则表达式有误（须为 RE2 语法，不支持环视和反向引用）：${bad.message}。`,
      );
  if (!matcher.operator.endsWith("~") || !/(?<!\[)[｜＊]/.test(matcher.value)) return undefined;
  return (t) =>
    t(
      `${written} has a full-width ｜ or ＊. Write | or *, or [｜] for the character itself.`,
      `${written} 中有全角的 ｜ 或 ＊。请改用半角的 | 或 *；要匹配该字符本身请写 [｜]。`,
    );
}

/** In matchers that must all fit. */
export function slipAmong(matchers: Matcher[]): Slip | undefined {
  if (matchers.length > MOST_MATCHERS)
    return (t) => t(`Give at most ${MOST_MATCHERS} matchers.`, `匹配条件最多 ${MOST_MATCHERS} 条。`);
  const equal = matchers.filter(({ operator }) => operator === "=");
  const twice = equal.find(({ name, value }) => equal.some((other) => other.name === name && other.value !== value));
  return twice ? severalValues(twice) : matchers.map(slipInPattern).find(Boolean);
}
