/** Text that is HTML already. Anything else that is put into `html` is escaped. */
export class Html {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Html | string | number | false | null | undefined | Content[];

function sourceOf(content: Content): string {
  if (content instanceof Html) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  if (!content && content !== 0) return "";
  return String(content).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const html = (pieces: TemplateStringsArray, ...contents: Content[]): Html =>
  new Html(pieces.map((piece, at) => piece + sourceOf(contents[at])).join(""));
