import { decodeDocument } from "../../../../core/util/decode.ts";
import { describeError, Refusal, UsageError } from "../../../../core/util/errors.ts";
import { pathWithin } from "../address.ts";
import type { Ignored, Snapshot } from "../tree.ts";
import { badPlugin, parseJson } from "./formats.ts";

const LARGEST_TEXT_KIB = 256;

/** Reads a plugin's files, and keeps the list of what is ignored. */
export class Reader {
  readonly plugin: string;
  readonly ignored: Ignored[];
  readonly #files: Snapshot["files"];

  constructor(plugin: string, { files, ignored }: Snapshot) {
    this.plugin = plugin;
    this.ignored = [...ignored];
    this.#files = files;
  }

  has(path: string): boolean {
    return this.#files.has(path);
  }

  /** The file at `path`, or all beneath it. */
  under(path: string): string[] {
    return [...this.#files.keys()].filter((file) => !path || file === path || file.startsWith(`${path}/`));
  }

  /** A path that the manifest gives. One that leads out refuses the whole plugin. */
  declared(written: string): string {
    const path = pathWithin(written.replace(/^\$\{CLAUDE_PLUGIN_ROOT\}/, "."));
    if (path === undefined) throw badPlugin(`The manifest's path ${written} leads out of the plugin. Correct it.`);
    if (this.under(path).length === 0) this.ignore(written, "The manifest names it, but there is no such file.");
    return path;
  }

  text(path: string): string {
    return decodeDocument(this.#bytes(path), path);
  }

  json(path: string): unknown {
    return parseJson(this.#bytes(path), path);
  }

  ignore(part: string, reason: string): [] {
    this.ignored.push({ part, reason });
    return [];
  }

  /** A part that cannot be read is ignored, and the rest carries on. */
  attempt<Part>(part: string, read: () => Part[]): Part[] {
    try {
      return read();
    } catch (error) {
      if (error instanceof Refusal || error instanceof UsageError) return this.ignore(part, describeError(error));
      throw error;
    }
  }

  /** `PLUGIN:NAME`, so that a plugin takes the place of nothing. */
  qualify(name: string): string {
    if (/^[\p{L}\d][\p{L}\d_.:-]{0,63}$/u.test(name)) return `${this.plugin}:${name.toLowerCase()}`;
    throw badPlugin("Its name must be up to 64 letters, digits and hyphens. Rename it.");
  }

  /** Of two with one name, the first counts. */
  distinct<Part extends { name: string }>(parts: Part[]): Part[] {
    return parts.flatMap((part, at) =>
      parts.findIndex(({ name }) => name === part.name) === at
        ? [part]
        : this.ignore(part.name, "An earlier one has this name. Rename one of them."),
    );
  }

  #bytes(path: string): Buffer {
    const content = this.#files.get(path)?.content ?? Buffer.alloc(0);
    if (content.length > LARGEST_TEXT_KIB * 1024) throw badPlugin(`${path} is over ${LARGEST_TEXT_KIB} KiB. Split it.`);
    return content;
  }
}
