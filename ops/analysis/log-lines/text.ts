import { stripVTControlCharacters } from "node:util";

/** The client, any proxies and the user, up to the bracket before the time. */
export const ACCESS_LOG_HEAD = /^[\da-f.:, ]+ - \S+ (?=\[\d\d\/)/;

/** Loggers that align their levels to the right begin a line with spaces, as a stack trace does. */
export const PADDED_LEVEL = /^ {1,4}(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b/;

export const withoutColours = (text: string): string =>
  text.includes("\u001b") ? stripVTControlCharacters(text) : text;

const escaped = (mark: string) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** As a text stands in Docker's json-file, for a server that searches such lines unparsed. */
export const asDockerEscapes = (text: string): string => JSON.stringify(text).slice(1, -1).replace(/[<>&]/g, escaped);

/** As it stands in the JSON of Python, PHP and .NET, which keep to ASCII. */
export const asAsciiEscapes = (text: string): string =>
  JSON.stringify(text)
    .slice(1, -1)
    .replace(/[^ -~]/g, escaped);

/** The words of a JSON line as its program said them. */
export const withoutEscapes = (line: string): string =>
  line.replace(/\\(?:u([\da-f]{4})|(["\\/]))/gi, (_, code, mark) => mark ?? String.fromCharCode(Number(`0x${code}`)));
