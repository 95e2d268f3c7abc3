const TAGS = ["b", "i", "u", "s", "a", "code", "pre", "blockquote"];
const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"' };
const TOKEN = /<(\/?)([a-z]+)(?: (href|class)="([^"<>]*)")?>|(?:[^<>&]|&(?:lt|gt|amp|quot);)+|(.)/gs;

/** What Telegram finds by itself in text that is neither code nor a link. */
const MENTION = /(?<![\p{L}\p{N}_])@(\w{2,32})/gu;
const COMMAND = /(?<![\p{L}\p{N}_/<>])\/\w{1,64}(?![\p{L}\p{N}_/<>])/gu;
const ADDRESS = /(?:https?|tg):\/\/\S+/g;

const decode = (html: string) => html.replace(/&(lt|gt|amp|quot);/g, (_, name) => ENTITIES[name]);

/** Reads Telegram's HTML, and throws where it breaks the documented rules. */
export function readHtml(html: string) {
  const open: string[] = [];
  const hrefs: string[] = [];
  let text = "";
  let live = "";
  for (const [token, closing, name, attribute, value = "", stray] of html.matchAll(TOKEN)) {
    if (stray) throw new Error(`unexpected "${stray}"`);
    if (!name) {
      text += decode(token);
      live += open.some((tag) => ["a", "code", "pre"].includes(tag)) ? " " : decode(token);
    } else if (closing) {
      if (open.pop() !== name) throw new Error(`unmatched end tag "${name}"`);
    } else {
      if (!TAGS.includes(name)) throw new Error(`unsupported start tag "${name}"`);
      if (["a", "blockquote"].includes(name) && open.includes(name)) throw new Error(`nested "${name}"`);
      if (attribute === "href") hrefs.push(decode(value));
      open.push(name);
    }
  }
  if (open.length > 0) throw new Error(`no end tag for "${open[0]}"`);

  const mentioned = hrefs.flatMap((href) => /^tg:\/\/user\?id=(\d+)$/.exec(href)?.[1] ?? []);
  const linked = hrefs.filter((href) => /^https?:\/\/[^/]+\.|^tg:\/\/(?!user\?)/.test(href));
  return {
    text,
    pinged: [...mentioned, ...(live.match(MENTION) ?? [])],
    links: [...linked, ...(live.match(ADDRESS) ?? [])],
    commands: live.replace(ADDRESS, " ").match(COMMAND) ?? [],
  };
}
