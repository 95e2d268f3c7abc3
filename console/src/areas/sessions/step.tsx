import { ChevronRight } from "lucide-react";
import { useState } from "react";
import type { MirrorLine } from "../../api/schema.ts";
import { Badge } from "../../ui/badge.tsx";
import { duration, spentDollars, timeOfDay } from "../../ui/format.ts";
import type { Telling } from "./tell.tsx";

interface Props {
  line: MirrorLine;
  telling: Telling;
  /** Set for a step of a session that works for the one on show. */
  agent?: string;
  /** The longest call on the page, against which the others are drawn. */
  longestMs: number;
  isExpanded: boolean;
}

const ROW = "flex w-full flex-wrap items-center gap-x-2 gap-y-0.5 px-4 py-2 text-left";

export function Step({ line, telling, agent, longestMs, isExpanded }: Props) {
  const { icon: Icon, title, gist, badge, said, details } = telling;
  const [isOpen, setOpen] = useState(isExpanded);
  const heading = (
    <>
      <time dateTime={line.at} className="w-14 shrink-0 text-xs text-muted tabular-nums">
        {timeOfDay(line.at)}
      </time>
      <Icon aria-hidden className={`size-4 shrink-0 ${said ? "text-accent" : "text-muted"}`} />
      {agent && line.type !== "run.started" && <Badge>{agent}</Badge>}
      <span className={`min-w-0 wrap-anywhere ${said || details ? "font-medium" : "text-muted"}`}>{title}</span>
      {badge}
      {details && <ChevronRight aria-hidden className={`size-4 text-muted ${isOpen ? "rotate-90" : ""}`} />}
      {(gist || line.durationMs !== undefined) && (
        <span
          className={`flex min-w-0 flex-1 items-center gap-3 text-muted ${said ? "basis-20" : "basis-full md:basis-48"}`}
        >
          <span className="min-w-0 flex-1 truncate">{gist}</span>
          <Measures line={line} longestMs={longestMs} />
        </span>
      )}
    </>
  );
  return (
    <li>
      {details ? (
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          className={`${ROW} cursor-pointer -outline-offset-2 hover:bg-canvas`}
        >
          {heading}
        </button>
      ) : (
        <div className={ROW}>{heading}</div>
      )}
      {(said || (details && isOpen)) && <div className="space-y-2 px-4 pb-3 md:pl-26">{said ?? details}</div>}
    </li>
  );
}

function Measures({ line: { durationMs, costUsd, costEstimated }, longestMs }: Pick<Props, "line" | "longestMs">) {
  if (durationMs === undefined) return null;
  return (
    <span className="flex shrink-0 items-center gap-3 text-right text-xs tabular-nums">
      {costUsd !== undefined && <span>{spentDollars(costUsd, costEstimated)}</span>}
      <span className="md:w-14">{duration(durationMs)}</span>
      <span className="h-1.5 w-24 rounded-full bg-raised max-md:hidden">
        <span
          className="block h-full min-w-1 rounded-full bg-accent"
          style={{ width: `${(100 * durationMs) / longestMs}%` }}
        />
      </span>
    </span>
  );
}
