import { COMMAND_SLASH } from "./command-names.ts";

const LINE_END = /\r\n?|\n/;

/** What has a meaning within a line. The first group has none: `snake_case`, and a mark with space on both sides. */
const INLINE =
  /((?<=[\p{L}\p{N}])_+(?=[\p{L}\p{N}])|(?<= )[*_~](?= ))|[`*_~]|\\(?=[!-/:-@[-`{-~]|\s*$)|<(?=[a-zA-Z/!?#]|[^\s<>]*@|$)|&(?=#?\w+;)|\](?=\()/gu;
/** Ends just before what would open a heading, quote, list, rule, table or link definition. */
const BLOCK_START =
  /^[ \t]*(?:\d{1,9}(?=[.)](?:\s|$))|(?=#{1,6}(?:\s|$)|>|[-+*](?:\s|$)|=+\s*$|[-:|][-:|\s]*$|_ |\[(?![^\]\\]*\](?!:))))/;
const ADDRESS = /((?:https?:\/\/|www\.)\S*)/i;
/** An address that a parser takes whole, reading no markup inside it. */
const WHOLE_URL = /^https?:\/\/[a-z\d][a-z\d.:-]*\/[\w.~:/?#@!$&+,=%*-]*[a-z\d/=][.,)]*$/i;
/** No address is recognised after one of these. */
const OPEN_BRACKET = /\[(?![^[\]\\]*\](?!\())/;

const escapeInline = (text: string): string => text.replace(INLINE, (match, harmless) => harmless ?? `\\${match}`);

/** A backslash would show inside a bare address, so one that needs escapes is first made to look like none. */
function escapeAddress(address: string): string {
  const escaped = escapeInline(address);
  return escaped === address ? address : escaped.replace(/(?<=https?):(?=\/\/)|(?<=www)\./gi, "\\$&");
}

function escapeLine(line: string, keepsUrls: boolean): string {
  const escaped = line
    .split(ADDRESS)
    .map((piece, index, pieces) => {
      if (index % 2 === 0) return escapeInline(piece);
      const standsAlone = /^$|[ (]$/.test(pieces[index - 1]?.slice(-1) ?? "");
      return keepsUrls && standsAlone && WHOLE_URL.test(piece) ? piece : escapeAddress(piece);
    })
    .join("");
  // Deep indentation would open a code block, and shows only as no-break spaces.
  return escaped
    .replace(/^(?: {4}| *\t)[ \t]*/, (indent) => indent.replaceAll("\t", "    ").replaceAll(" ", "\u00A0"))
    .replace(BLOCK_START, "$&\\");
}

/** Markdown that renders as `text` itself, line breaks kept. It escapes little, since some readers see the source. */
export function escapeMarkdown(text: string): string {
  const keepsUrls = !OPEN_BRACKET.test(text);
  return text
    .split(LINE_END)
    .map((line) => escapeLine(line, keepsUrls))
    .join("\n");
}

/**
 * Somebody else's text, as Markdown that renders as it is. Unlike in our own words, which need only `escapeMarkdown`,
 * a `/status` in it is never respelled for a platform that takes `!status`.
 */
export function literal(text: string): string {
  const escaped = escapeMarkdown(text);
  return escaped.includes("/") ? escaped.replace(COMMAND_SLASH, "\\/") : escaped;
}

function fenceAround(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(shortest, longest + 1));
}

/** Line breaks become spaces. */
export function inlineCode(text: string): string {
  const code = text.split(LINE_END).join(" ");
  if (!code) return "";
  const fence = fenceAround(code, 1);
  const padding = code.trim() && /^`|`$|^ .* $/s.test(code) ? " " : "";
  return fence + padding + code + padding + fence;
}

export function codeBlock(text: string, language = ""): string {
  const fence = fenceAround(text, 3);
  return `${fence}${language.replace(/[^\w+#.-]/g, "")}\n${text}\n${fence}`;
}

/** A link around a label that is Markdown already, and holds no code. */
export function linkAround(markdown: string, url: string): string {
  const label = markdown.replace(/\\.|[[\]]/g, (match) => (match.length === 1 ? `\\${match}` : match));
  const target = url
    .replace(/[\s\p{Cc}<>\\`|]/gu, encodeURIComponent)
    .replaceAll("(", "%28")
    .replaceAll(")", "%29")
    .replace(/&(?=#?\w+;)/g, "&amp;");
  return `[${label}](${target})`;
}

export const link = (label: string, url: string): string =>
  linkAround(escapeInline(label.split(LINE_END).join(" ") || url), url);

/** Each line behind a `>`, so that a reader can tell where somebody else's words end. */
export const blockQuote = (text: string): string => text.replace(/^/gm, "> ");
