import type { Span } from "./spans.ts";

const PASSWORD = "pass(?:word|wd|phrase)|pwd|[_.]pass|密码|口令";
const NAME = `${PASSWORD}|secret|(?<!(?:page|next|continuation)[_-]?)token|(?:api|app|access|account|secret|private|signing|encrypt(?:ion)?|aes|audit|master)[_-]?key|secret_key_base|密钥|令牌`;

const PASSWORD_NAME = new RegExp(`(?:${PASSWORD})$`, "i");
const SECRET_NAME = new RegExp(`(?:${NAME}|authorization|cookie)$`, "i");

/** The end of a name and what joins it to a value. `==`, `=~` and `::` are operators. */
const PAIR = new RegExp(
  `(${NAME})(?:\\\\{0,7}["'])?[ \\t]{0,8}(=>|:=|=(?![=~])|:(?!:)|：|[是为][:：]?)([ \\t]{0,8})`,
  "gi",
);
/** Each time that JSON is put in JSON its quotes gain backslashes. A list of one word is a header's value. */
const QUOTED =
  /(?:\[(?=\S{1,256}\]))?(?:(\\{1,7}")((?:(?!\1)[^\n]){0,4096})\1|"((?:[^"\\\n]|\\.){0,4096})"|'([^'\n]{0,4096})')/dy;
/** YAML's `|` or `>`, and the lines that are indented as far as the first. */
const BLOCK = /[|>][+-]?\r?\n( {1,64})(\S[^\r\n]*(?:\r?\n\1[^\r\n]*){0,500})/dy;
/** Printable ASCII, up to the next field. A word with a colon and a space after it is the next name, not a value. */
const BARE = /["'`“]?(?!\w{1,32}:\s|[[{(]|<[\w -]{1,40}>)([!#-%(-+\--:<-_a-~]+)/dy;
/** A password may hold any punctuation, so only what looks like another field ends it. */
const BARE_PASSWORD = /["'`“]?(?!\w{1,32}:\s|[[{(]|<[\w -]{1,40}>)([!#-&(-_a-~]+)/dy;
/** `;User` is how "User Id=" begins in a connection string. */
const NEXT_FIELD = /[&,;][\w.-]{1,32}[=:]|;User$|\\n|[,;)}\]]{1,8}$/;

const PLACEHOLDER = /^(?:$|\*+$|\$\{|\$\(|\$[A-Z_]+$|\{\{|<[\w -]+>$|%[sv]$|\[redacted\])/;
const STATUS_WORDS = new Set(
  `null nil none undefined true false yes no ok required optional missing empty unset set not invalid incorrect wrong
  expired revoked changed failed denied unknown error authentication permission must cannot too is the string`.split(
    /\s+/,
  ),
);

/** A Kubernetes Secret's name: short lowercase words. */
const OBJECT_NAME = /^[a-z][a-z\d]{0,15}(?:[.-][a-z\d]{1,12}){0,8}$/;
/** Outside a label set such words could be a passphrase, so the last must say what the Secret holds. */
const SAYS_WHAT_IT_HOLDS = /[.-](?:tls|ca|certs?|certificates?|creds|credentials|regcred|kubeconfig)$/;

const saysNothing = (value: string): boolean =>
  PLACEHOLDER.test(value) || (value.length < 20 && STATUS_WORDS.has(value.toLowerCase().replace(/[.!)]+$/, "")));

export const isSecretName = (key: string): boolean => SECRET_NAME.test(key);

/** Whether a value must be hidden because of the key it is stored under. */
export function isSecretField(key: string, value: unknown): boolean {
  if (typeof value === "number") return PASSWORD_NAME.test(key);
  return typeof value === "string" && isSecretName(key) && isCredential(key, value);
}

function isCredential(name: string, value: string): boolean {
  if (saysNothing(value)) return false;
  if (name === "secret" && OBJECT_NAME.test(value) && SAYS_WHAT_IT_HOLDS.test(value)) return false;
  // The shell's working directory, and a count of tokens.
  return !(/pwd$/i.test(name) && value.startsWith("/")) && !(/token$/i.test(name) && /^[\d.]{1,6}$/.test(value));
}

function valueAfter(text: string, at: number, name: string): { span: Span; quoted: boolean } | undefined {
  const bare = PASSWORD_NAME.test(name) ? BARE_PASSWORD : BARE;
  QUOTED.lastIndex = BLOCK.lastIndex = bare.lastIndex = at;
  const inQuotes = (QUOTED.exec(text) ?? BLOCK.exec(text))?.indices?.findLast(Boolean);
  if (inQuotes) return { span: inQuotes, quoted: true };
  // Looking only this far for the next field keeps a long line of pairs from being read once for each.
  const field = NEXT_FIELD.exec(text.slice(at, at + 256).split(/[\s"']/, 1)[0] ?? "");
  const span = bare.exec(field ? text.slice(0, at + field.index) : text)?.indices?.[1];
  return span && { span, quoted: false };
}

/** An environment variable in a Kubernetes manifest, as YAML or JSON, up to its value. */
const VARIABLE = /\bname"?: ?"?([\w.-]{1,80})"?,?\s{0,64}"?value"?: ?/g;

const ELEMENT = /<([\w:.-]{1,80})>([^<\n]{1,4096})<\/\1>/dg;

/** Values whose name does not stand before an `=` or a colon: variables of a manifest, and XML's elements. */
export function findVariables(text: string, spans: Span[]): void {
  for (const { 1: name = "", 2: value, indices } of text.includes("</") ? text.matchAll(ELEMENT) : []) {
    if (indices?.[2] && isSecretField(name, value)) spans.push(indices[2]);
  }
  for (const { 0: lead, 1: name = "", index } of text.includes("value") ? text.matchAll(VARIABLE) : []) {
    const found = isSecretName(name) && valueAfter(text, index + lead.length, name);
    if (found && isCredential(name, text.slice(...found.span))) spans.push(found.span);
  }
}

/** The values in `password=…`, `token: …`, `"api_key": "…"` and `密码：…`. */
export function findPairs(text: string, spans: Span[]): void {
  PAIR.lastIndex = 0;
  for (let pair = PAIR.exec(text); pair; pair = PAIR.exec(text)) {
    const [, name = "", joiner, gap] = pair;
    const found = valueAfter(text, PAIR.lastIndex, name);
    if (!found) continue;
    const value = text.slice(...found.span);
    const before = text.slice(Math.max(0, pair.index - 2), pair.index);
    // "cannot refresh token: connection refused", and a Kubernetes secret's name in PromQL.
    const isProse =
      !found.quoted &&
      joiner === ":" &&
      gap &&
      /^(token|secret)$/i.test(name) &&
      !/\w$/.test(before) &&
      /^[A-Z]?[a-z-]{1,19}\.?$/.test(value);
    const isLabel =
      found.quoted &&
      name === "secret" &&
      joiner === "=" &&
      OBJECT_NAME.test(value) &&
      /\{(?:[^{}\n]*, ?)?$/.test(text.slice(Math.max(0, pair.index - 512), pair.index));
    // The pattern finds only the end of a name, and `client_secret` never names an object.
    const wholeName = /[\w.-]$/.test(before) ? `_${name}` : name;
    if (!isProse && !isLabel && isCredential(wholeName, value)) spans.push(found.span);
    PAIR.lastIndex = found.span[1];
  }
}
