import { type CSSProperties, useId, useLayoutEffect, useRef, useState } from "react";
import { Link } from "react-router";
import type { Task } from "../../api/schema.ts";
import { t } from "../../preferences.ts";
import { startOf } from "../../shared/start-of.ts";
import { type Box, edgesOf, pathBetween, stagesOf } from "./layout.ts";
import { State } from "./states.tsx";

/** Where the browser has put each card, so that the lines follow any width, language or zoom. */
function useBoxes(tasks: Task[]) {
  const list = useRef<HTMLOListElement>(null);
  const [boxes, setBoxes] = useState(new Map<number, Box>());
  useLayoutEffect(() => {
    const cards = tasks.flatMap(({ id }) => list.current?.querySelector<HTMLElement>(`[data-task="${id}"]`) ?? []);
    const boxOf = ({ offsetLeft: left, offsetTop: top, offsetWidth, offsetHeight }: HTMLElement) => ({
      left,
      top,
      right: left + offsetWidth,
      bottom: top + offsetHeight,
    });
    const observer = new ResizeObserver(() =>
      setBoxes(new Map(cards.map((card) => [Number(card.dataset.task), boxOf(card)]))),
    );
    for (const card of cards) observer.observe(card);
    return () => observer.disconnect();
  }, [tasks]);
  return { list, boxes };
}

/** Stages run from left to right, or from top to bottom on a phone. */
export function Graph({ teamId, tasks }: { teamId: string; tasks: Task[] }) {
  const arrow = useId();
  const { list, boxes } = useBoxes(tasks);
  const edges = edgesOf(tasks);
  const targets = [...new Set(edges.map(({ to }) => to))];
  return (
    <div className="relative overflow-x-auto">
      <svg aria-hidden className="pointer-events-none absolute inset-0 size-full overflow-visible fill-none">
        <marker id={arrow} viewBox="0 0 6 6" refX="6" refY="3" markerWidth="4.5" markerHeight="4.5" orient="auto">
          <path d="M0 0L6 3L0 6z" className="fill-muted" />
        </marker>
        {edges.map(({ from, to, isPart }) => {
          const [start, end] = [boxes.get(from.id), boxes.get(to.id)];
          return (
            <path
              key={`${from.id}-${to.id}`}
              data-edge={`${from.name} → ${to.name}`}
              d={start && end && pathBetween(start, end, targets.indexOf(to))}
              markerEnd={`url(#${arrow})`}
              strokeWidth={1.5}
              strokeDasharray={isPart ? "4 4" : undefined}
              className={to.state === "running" ? "stroke-accent" : "stroke-muted/60"}
            />
          );
        })}
      </svg>
      <ol
        ref={list}
        aria-label={t("Tasks", "任务")}
        className={`grid gap-x-12 gap-y-3 p-4 md:auto-cols-[minmax(13rem,20rem)] ${edges.length > 0 ? "max-md:pl-12" : ""}`}
      >
        {stagesOf(tasks, edges).flatMap((stage, column) =>
          stage.map((task, row) => (
            <li
              key={task.id}
              data-task={task.id}
              style={{ "--place": `${row + 1} / ${column + 1}` } as CSSProperties}
              className="min-w-0 md:[grid-area:var(--place)]"
            >
              <Card teamId={teamId} task={task} tasks={tasks} />
            </li>
          )),
        )}
      </ol>
    </div>
  );
}

function Card({ teamId, task, tasks }: { teamId: string; task: Task; tasks: Task[] }) {
  const { id, name, state, member, tries, dependsOn, parentId, messages } = task;
  const needs = tasks.flatMap((other) => (dependsOn.includes(other.id) ? other.name : [])).join(", ");
  const parent = tasks.find((other) => other.id === parentId)?.name;
  const facts = [
    `T${id}`,
    member,
    tries > 1 && t(`try ${tries}`, `第 ${tries} 次尝试`),
    needs && t(`after ${needs}`, `依赖 ${needs}`),
    parent && t(`part of ${parent}`, `属于 ${parent}`),
  ];
  return (
    <Link
      to={`/board/${teamId}?task=${id}`}
      preventScrollReset
      className={`flex h-full flex-col gap-1 rounded-lg border bg-surface p-3 hover:bg-canvas ${state === "running" ? "border-accent" : "border-edge"}`}
    >
      <span className="flex items-start justify-between gap-2">
        <span className="font-semibold wrap-anywhere">{name}</span>
        <State of={state} />
      </span>
      <span className="text-xs text-muted wrap-anywhere">{facts.filter(Boolean).join(" · ")}</span>
      <span className="line-clamp-2 wrap-anywhere">
        {startOf(messages.at(-1)?.text ?? "", 300)
          .split("\n\n")[0]
          ?.replace(/\*\*|`/g, "")}
      </span>
    </Link>
  );
}
