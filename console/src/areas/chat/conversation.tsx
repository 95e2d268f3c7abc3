import { useEffect, useRef } from "react";
import { useCan } from "../../api/me.ts";
import { useData } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { Select } from "../../ui/fields.tsx";
import { useFilter } from "../../ui/filters.tsx";
import { Empty, Failure, Loaded } from "../../ui/states.tsx";
import { listAgents, type Place } from "./completions.ts";
import { Composer } from "./composer.tsx";
import { isWorking, storedItems } from "./items.ts";
import { type Stored, useOwnRun, useStored } from "./stored.ts";
import { Said } from "./transcript.tsx";
import { startTurn, type Turn, useTurn } from "./turns.ts";

const DEFAULT_AGENT = "sre";
const NEAR_END_PX = 120;

export function Conversation({ place, usualAgent }: { place: Place; usualAgent?: string }) {
  const incident = "incident" in place ? place.incident : undefined;
  const [stored, turn] = [useStored(place), useTurn(place)];
  const canSpeak = useCan(incident ? "operator" : "viewer");
  const models = useData(["models"], listAgents);
  const agents = models.data ?? [];
  const [chosen, choose] = useFilter("agent");
  const { sessionId, lines = [] } = stored.data ?? {};
  const lastHeard = lines.findLast((line) => line.type === "run.started" && line.sessionId === sessionId)?.agent;
  const agent = [chosen, usualAgent ?? lastHeard, DEFAULT_AGENT, ...agents].find(
    (name) => name && agents.includes(name),
  );
  const ownRun = useOwnRun(lines);
  const runId = turn && !turn.error ? turn.runId : ownRun;
  const { content, followEnd } = useFollowing();

  function say(text: string) {
    followEnd();
    return startTurn(place, agent ?? DEFAULT_AGENT, text);
  }

  return (
    <div ref={content} className="flex min-w-0 flex-1 flex-col gap-3">
      <div role="log" aria-label={t("Conversation", "对话内容")} className="flex-1 space-y-3">
        <Loaded query={stored}>{(data) => <Items stored={data} turn={turn} incident={incident} />}</Loaded>
        {(runId || isWorking(lines)) && <p className="text-muted">{t("Working…", "处理中…")}</p>}
      </div>
      {canSpeak ? (
        <div className="sticky bottom-14 -mb-4 bg-canvas pt-2 pb-3 md:bottom-0 md:-mb-6 md:pb-4">
          <Composer
            placeholder={
              incident
                ? t("Ask about it. The incident's chats see this.", "就此故障提问，其群聊也会看到。")
                : t("Ask a question, or send /help", "提问，或发送 /help")
            }
            runId={runId}
            say={models.isPending ? undefined : say}
          >
            <Select
              hideLabel
              label={t("Agent", "智能体")}
              options={agents.map((name) => [name, name])}
              value={agent ?? ""}
              onChange={choose}
            />
          </Composer>
        </div>
      ) : (
        <p className="text-center text-muted">
          {t("Speaking in an incident needs the operator role.", "在故障中发言需要操作员角色。")}
        </p>
      )}
    </div>
  );
}

function Items({ stored: { sessionId, lines }, turn, incident }: { stored: Stored; turn?: Turn; incident?: number }) {
  const streaming = turn?.error ? undefined : turn;
  // What is stored of the turn that is streaming would show twice.
  const cut = streaming ? lines.findIndex(({ id }) => id === streaming.runId) : -1;
  const items = [...storedItems(cut < 0 ? lines : lines.slice(0, cut)), ...(streaming?.items ?? [])];
  const isExplained = lines.some(({ replyTo }) => replyTo === turn?.runId);
  return (
    <>
      {items.length === 0 && (
        <Empty title={t("What would you like to know?", "想了解什么？")}>
          {t(
            "The agent can look at your metrics, logs and incidents. By default it asks before it changes anything.",
            "智能体可以查看指标、日志和故障。默认情况下，执行变更前会先请求审批。",
          )}
        </Empty>
      )}
      {items.map((item) => (
        <Said key={item.key} {...{ item, sessionId, incident }} />
      ))}
      {turn?.error && !isExplained && <Failure error={turn.error} />}
    </>
  );
}

/** Keeps the end in view as the conversation grows, unless the reader has scrolled up. */
function useFollowing() {
  const content = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  useEffect(() => {
    const page = document.documentElement;
    let lastY = scrollY;
    function onScroll() {
      if (page.scrollHeight - scrollY - innerHeight < NEAR_END_PX) isFollowing.current = true;
      else if (scrollY < lastY) isFollowing.current = false;
      lastY = scrollY;
    }
    const growing = new ResizeObserver(() => isFollowing.current && scrollTo(0, page.scrollHeight));
    if (content.current) growing.observe(content.current);
    addEventListener("scroll", onScroll);
    return () => {
      growing.disconnect();
      removeEventListener("scroll", onScroll);
    };
  }, []);
  function followEnd() {
    isFollowing.current = true;
  }
  return { content, followEnd };
}
