import { distance } from "fastest-levenshtein";

/** `{name}`, but not a shell's `${name}`, curl's `%{name}` or a Go template's `{{name}}`. */
const PLACEHOLDER = /(?<![$%{])\{([A-Za-z_]\w*)\}/g;
const BRACED_WORD = /[$%{]?\{\s*([\w-]+)\s*\}\}?/g;

/** Every declared parameter by name; undefined where an optional one was not given. */
export type Values = ReadonlyMap<string, string | undefined>;

export const placeholdersIn = (argument: string): string[] =>
  [...argument.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);

/** An argument that needs a value nobody gave is left out. Braces round any other word, such as awk's `{print}`, stay. */
export function fillCommand(command: readonly string[], values: Values): string[] {
  return command.filter((argument) => isComplete(argument, values)).map((argument) => fill(argument, values));
}

/** The parameters whose values would turn an argument into an option. */
export function optionMakers(command: readonly string[], values: Values): string[] {
  const endOfOptions = command.includes("--") ? command.indexOf("--") : command.length;
  return command
    .slice(0, endOfOptions)
    .filter((argument) => isComplete(argument, values))
    .filter((argument) => !argument.startsWith("-") && fill(argument, values).startsWith("-"))
    .flatMap((argument) => {
      const names = placeholdersIn(argument).filter((name) => values.has(name));
      const firstFilled = names.find((name) => values.get(name) !== "");
      // Otherwise the dash is the operator's own, bared by an empty value before it.
      return firstFilled && values.get(firstFilled)?.startsWith("-") ? [firstFilled] : names.slice(0, 1);
    });
}

/** Braces that look meant for a parameter which the command never uses. */
export function misspeltPlaceholders(command: readonly string[], names: string[]): { written: string; name: string }[] {
  const used = new Set(command.flatMap(placeholdersIn));
  const strays = command
    .flatMap((argument) => [...argument.matchAll(BRACED_WORD)])
    .filter(([, word = ""]) => !(names.includes(word) && used.has(word)));
  return names
    .filter((name) => !used.has(name))
    .flatMap((name) => {
      const near = strays.find(([, word = ""]) => distance(word.toLowerCase(), name.toLowerCase()) <= 2);
      return near ? [{ written: near[0], name }] : [];
    });
}

/** As a person would type it into a shell to run it again. */
export const showCommand = (argv: readonly string[]): string =>
  argv.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");

const fill = (argument: string, values: Values): string =>
  argument.replace(PLACEHOLDER, (written, name: string) => values.get(name) ?? written);

const isComplete = (argument: string, values: Values): boolean =>
  placeholdersIn(argument).every((name) => !values.has(name) || values.get(name) !== undefined);
