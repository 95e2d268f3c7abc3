import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight } from "lucide-react";
import { Fragment, useState } from "react";
import { Link, useSearchParams } from "react-router";
import { type Answer, api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import { locale, t } from "../../preferences.ts";
import { buttonClass } from "../../ui/button.tsx";
import { Checkbox } from "../../ui/fields.tsx";
import { SelectFilter } from "../../ui/filters.tsx";
import { Panel } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { Step } from "./step.tsx";
import { tell } from "./tell.tsx";

type Steps = Answer<"/api/sessions/{id}/steps">;

const PAGE = 100;
const BEYOND_THE_END = Number.MAX_SAFE_INTEGER;
const ONLY = ["messages", "calls", "problems"] as const;

const dayOf = (at: string) => new Date(at).toLocaleDateString(locale(), { dateStyle: "full" });

function useWindow() {
  const [params] = useSearchParams();
  const before = params.get("before");
  return {
    only: ONLY.find((known) => known === params.get("only")),
    cursor: params.get("after") ?? undefined,
    before: before === "end" ? BEYOND_THE_END : Number(before) || undefined,
    from: params.get("from") ?? undefined,
  };
}

/** Holds one page at a time, so a session of any length is as quick to show and to keep current as a short one. */
export function Replay({ id }: { id: string }) {
  const asked = useWindow();
  const [isExpanded, setExpanded] = useState(false);
  const query = useData(
    ["steps", id, asked],
    () => body(api.GET("/api/sessions/{id}/steps", { params: { path: { id }, query: { ...asked, limit: PAGE } } })),
    ["message", "model", "tool", "run", "approval", "delivery", "alert", "task"],
  );
  return (
    <Panel
      flush
      title={t("Replay", "回放")}
      actions={
        <div className="flex items-center gap-3 whitespace-nowrap">
          <Checkbox label={t("Details", "详情")} checked={isExpanded} onChange={() => setExpanded(!isExpanded)} />
          <SelectFilter
            name="only"
            label={t("Steps to show", "显示的步骤")}
            options={[
              ["", t("All steps", "全部步骤")],
              ["messages", t("Messages", "消息")],
              ["calls", t("Calls", "调用")],
              ["problems", t("Problems", "问题")],
            ]}
          />
        </div>
      }
    >
      <Loaded query={query}>
        {(steps) => (
          <div className="divide-y">
            <Pager steps={steps} label={t("Pages, above", "翻页（上）")} />
            <StepList key={String(isExpanded)} id={id} steps={steps} isExpanded={isExpanded} />
            {steps.items.length > 0 && <Pager steps={steps} label={t("Pages, below", "翻页（下）")} />}
          </div>
        )}
      </Loaded>
    </Panel>
  );
}

function StepList({ id, steps: { items, agents }, isExpanded }: { id: string; steps: Steps; isExpanded: boolean }) {
  const told = items.flatMap((line) => {
    const telling = tell(line, id);
    return telling ? { line, telling, day: dayOf(line.at) } : [];
  });
  if (told.length === 0) return <Empty title={t("No such steps here", "这里没有这类步骤")} />;
  const longestMs = Math.max(1, ...items.map(({ durationMs = 0 }) => durationMs));
  return (
    <ol className="divide-y">
      {told.map(({ line, telling, day }, at) => (
        <Fragment key={line.seq}>
          {day !== told[at - 1]?.day && <li className="bg-canvas px-4 py-1 text-xs font-medium text-muted">{day}</li>}
          <Step {...{ line, telling, longestMs, isExpanded }} agent={agents[line.sessionId ?? ""]} />
        </Fragment>
      ))}
    </ol>
  );
}

function Pager({ steps: { items, previous, next }, label }: { steps: Steps; label: string }) {
  const { only, cursor, before, from } = useWindow();
  const isPastTheStart = previous !== null || (items.length === 0 && Boolean(cursor || before || from));
  const moves = [
    { isOffered: isPastTheStart, icon: ChevronFirst, text: t("First", "最早"), to: "" },
    { isOffered: previous !== null, icon: ChevronLeft, text: t("Earlier", "较早"), to: `before=${previous}` },
    { isOffered: next !== null, icon: ChevronRight, text: t("Later", "较晚"), to: `after=${next}` },
    { isOffered: next !== null, icon: ChevronLast, text: t("Latest", "最新"), to: "before=end" },
  ].filter(({ isOffered }) => isOffered);
  if (moves.length === 0) return null;
  return (
    <nav aria-label={label} className="flex flex-wrap justify-center p-1">
      {moves.map(({ icon: Icon, text, to }) => (
        <Link
          key={text}
          to={{ search: [to, only && `only=${only}`].filter(Boolean).join("&") }}
          className={buttonClass("quiet")}
        >
          <Icon aria-hidden className="size-4" />
          {text}
        </Link>
      ))}
    </nav>
  );
}
