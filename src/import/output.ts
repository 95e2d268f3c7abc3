import { isTable, type Table } from "../../core/config/table.ts";
import { clip } from "../../core/util/text.ts";

/** Single quotes where they spare escapes, as they do in matchers. */
function textInToml(text: string): string {
  if (/["\\]/.test(text) && !/['\p{Cc}]/u.test(text)) return `'${text}'`;
  return JSON.stringify(text).replaceAll("\x7f", "\\u007f");
}

const pairsOf = (table: Table): string[] =>
  Object.entries(table).flatMap(([key, value]) => (value === undefined ? [] : `${key} = ${inToml(value)}`));

/** Written here because a library's TOML escapes each quote of each matcher, and people must edit this. */
function inToml(value: unknown): string {
  if (typeof value === "string") return textInToml(value);
  if (isTable(value)) return `{ ${pairsOf(value).join(", ")} }`;
  if (!Array.isArray(value)) return String(value);
  const items = value.map(inToml);
  return items.join().length > 100 ? `[\n${items.map((item) => `  ${item},\n`).join("")}]` : `[${items.join(", ")}]`;
}

/** What an import comes to: tables of our config, and notes on what differs or is missing. */
export class Output {
  readonly notes = new Set<string>();
  readonly #blocks: string[] = [];
  readonly #taken = new Set<string>();

  /** An id that is free in the section, as like `wanted` as an id can be. */
  reserve(section: string, wanted: string): string {
    const plain = wanted
      .replace(/[^\w-]+/g, "-")
      .slice(0, 56)
      .replace(/-+$/, "");
    let id = plain;
    for (let count = 2; this.#taken.has(`${section}.${id}`); count++) id = `${plain}-${count}`;
    this.#taken.add(`${section}.${id}`);
    return id;
  }

  write(section: string, id: string, table: Table, comment?: string): void {
    const above = comment ? [`# ${clip(comment.replace(/\p{Cc}+/gu, " "), 200)}`] : [];
    this.#blocks.push([...above, `[${section}.${id}]`, ...pairsOf(table)].join("\n"));
  }

  get toml(): string {
    return `${this.#blocks.join("\n\n")}\n`;
  }
}
