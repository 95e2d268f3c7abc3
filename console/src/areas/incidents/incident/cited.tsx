import { Link } from "react-router";
import { Markdown } from "../../../ui/markdown.tsx";

const HEADING = /^\*\*#\d+.*\*\*\n\n/;
/** Code is matched too, so that what looks like a citation inside it is passed over. */
const CODE_OR_CITATION = /(`+)[\s\S]*?\1|(?<!\\)[[【](E\d+(?:\s*[-–,，、;]\s*E\d+)*)[\]】](?!\()/g;

const pathTo = (incident: number, label: string) => `/incidents/${incident}#${label}`;

/** What was said in an incident, with each [E3] a link to that evidence, and without the heading that chats need. */
export function Cited({ incident, children }: { incident: number; children: string }) {
  const link = (label: string) => `[${label}](${pathTo(incident, label)})`;
  const linked = (whole: string, _fence?: string, labels?: string) =>
    labels ? `\\[${labels.replace(/E\d+/g, link)}\\]` : whole;
  return <Markdown>{children.replace(HEADING, "").replace(CODE_OR_CITATION, linked)}</Markdown>;
}

export const Citations = ({ incident, numbers }: { incident: number; numbers: number[] }) => (
  <span className="inline-flex flex-wrap gap-1">
    {numbers.map((number) => (
      <Link
        key={number}
        to={pathTo(incident, `E${number}`)}
        className="rounded bg-accent/10 px-1.5 py-1 font-mono text-xs font-normal text-accent"
      >
        E{number}
      </Link>
    ))}
  </span>
);
