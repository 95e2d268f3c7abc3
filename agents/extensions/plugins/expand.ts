import { plainWords } from "../../../core/chat/keyboard.ts";
import type { Loaded } from "./load.ts";

const TYPED = /^[/!／！、](\S+[:：]\S+)\s*(.*)$/s;
const PLACEHOLDER = /\$ARGUMENTS\[(\d+)\]|\$ARGUMENTS\b|\$(\d+)(?![\w]|[.,]\d)/g;

/** `/PLUGIN:NAME ARGS` stands for the command's text. Any other text stays as it is. */
export function expandCommand(plugins: Loaded[], text: string): string {
  const [, name = "", args = ""] = TYPED.exec(text) ?? [];
  const command = plugins
    .flatMap(({ commands }) => commands)
    .find((known) => known.name === plainWords(name).toLowerCase());
  if (!command) return text;
  const words = [...args.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
  const filled = command.body.replace(PLACEHOLDER, (written, index?: string, short?: string) => {
    if (short) return words[Number(short)] ?? written;
    return index ? (words[Number(index)] ?? "") : args;
  });
  return args && filled === command.body ? `${filled}\n\nArguments: ${args}` : filled;
}
