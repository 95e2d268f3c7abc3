import type { Span } from "./spans.ts";

// To stay linear on hostile text, a repetition here is either bounded or the last thing in its pattern.
// `x{20}x*` stands for `x{20,}`, which overflows the engine's stack on a run of megabytes.

/** Credentials that are recognised by their own look. */
const KEYS = [
  /dr_[\w-]{43}(?![\w-])/, // Dutyroom
  /eyJ[\w-]{8,2000}\.[\w-]{2}[\w.-]*/, // JWT
  /(?:AKIA|ASIA)[A-Z0-9]{16}\b/, // AWS
  /LTAI[A-Za-z0-9]{12,26}\b/, // Alibaba Cloud
  /AIza[\w-]{35}|(?:ya29\.|GOCSPX-)[\w-]{20}[\w-]*/, // Google
  /(?:gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{30})\w*/, // GitHub
  /gl(?:pat|rt|dt|ptt|cbt)-[\w-]{20}[\w.-]*/, // GitLab
  /(?:xox[abeprs]|xapp)-\d[\w-]{8}[\w-]*/, // Slack
  /sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20}|[A-Za-z0-9]{20})[\w-]*/, // OpenAI, Anthropic and their imitators
  /LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFURS|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZBVEUg)[A-Za-z0-9+/=]*/, // PEM, as a Kubernetes Secret holds it
  /whsec_[A-Za-z0-9+/]{20}[A-Za-z0-9+/=]*/, // Standard Webhooks
];

/** A key starts a word, or follows an escaped line break or a percent-encoded character. */
const KEY_START = /(?<=^|[^\w-]|\W-|\\[nrt]|%[0-9A-F]{2})/;

const WEBHOOK_PREFIXES = [
  /hooks\.slack\.com\/(?:services|workflows|triggers|commands|actions)\//,
  /discord(?:app)?\.com\/api\/(?:v\d{1,2}\/)?webhooks\//,
  /\/open-apis\/bot\/(?:v2\/)?hook\//,
  /\/cgi-bin\/webhook\/send\?key=/,
  /\/robot\/sendBySession\?session=/,
  /\.office\.com\/webhook(?:b2)?\//,
];

const anyOf = (patterns: RegExp[]): string => `(?:${patterns.map(({ source }) => source).join("|")})`;

/** Where a pattern has a group, only that is hidden. */
const SHAPES = [
  new RegExp(`${KEY_START.source}${anyOf(KEYS)}`, "dg"),
  new RegExp(`${anyOf(WEBHOOK_PREFIXES)}([\\w/@-]{8}[\\w/@-]*)`, "dg"),
  /(?<!\d)\d{6,12}(?::|%3A)AA[\w-]{30}[\w-]*/dg, // Telegram
  /:\/\/[^\s:/?#"'[]{0,128}:([^\s/"]{1,256})@/dg,
  /\bauthorization\\?["']?[ \t]{0,8}[:=][ \t]{0,8}\\?["']?(?:bearer|basic|token|bot|apikey) {1,8}(?!token\b|auth)([\w~+/][\w.~+/=-]*)/dgi,
  // Without the header's name, a credential must differ from a word: "Bearer token missing".
  /\b[Bb]earer {1,8}(?=[\w.~+/-]{0,64}(?:\d|[a-z][A-Z]))([\w.~+/-]{8}[\w.~+/=-]*)/dg,
  /\b(?:set-)?cookie: {0,8}([\w.-]{1,64}=[^\r\n"']*)/dgi,
  /--(?:password|token|api-key) {1,8}([^\s"'$<[-][^\s"']*)/dg,
  /\bcurl [^\n]{0,256}?(?<= )(?:-u|--user) {1,8}["']?[\w.@-]{1,64}:([^\s"'$<[][^\s"']*)/dg,
  /\b(?:(?:role|user) [^\n;]{1,128}? password|identified (?:with \w{1,32} )?by) {1,8}'([^'\n]{1,256})'/dgi,
];

const BASIC = /\bBasic {1,8}([A-Za-z0-9+/]{8}[A-Za-z0-9+/=]*)/g;

/** Part of every shape above. One search for these spares most text all the others. */
const HINT =
  /dr_|eyJ|A[KS]IA|LTAI|AIza|ya29|GOCSPX|gh[pousr]_|github_pat|gl\w{1,2}t-|xox|xapp|sk-|whsec|hook|robot|(?::|%3A)AA|:\/\/|authorization|bearer|basic|cookie|--[pta]|LS0t|curl |(?:password|by) {1,8}'/i;

export function findShapes(text: string, spans: Span[]): void {
  if (!HINT.test(text)) return;
  for (const shape of SHAPES) {
    for (const { indices } of text.matchAll(shape)) {
      const span = indices?.[1] ?? indices?.[0];
      if (span) spans.push(span);
    }
  }
  for (const { 0: whole, 1: encoded = "", index } of text.matchAll(BASIC)) {
    const isLogin = /^[ -9;-~]*:[ -~]*$/.test(Buffer.from(encoded, "base64").toString("latin1"));
    if (isLogin) spans.push([index + whole.length - encoded.length, index + whole.length]);
  }
}
