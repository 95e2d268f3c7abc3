import { Link, useParams } from "react-router";
import { api, body } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { badgesFor } from "../../ui/badge.tsx";
import { useFilter } from "../../ui/filters.tsx";
import { Facts, Page, Panel } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import { Differences } from "./differences.tsx";
import { ProposeEdit, VersionActions } from "./lesson-actions.tsx";
import { type Lesson, LessonState, type Version } from "./lesson-state.ts";

const Standing = badgesFor({
  doubted: ["danger", "Doubted", "存疑"],
  trial: ["neutral", "On trial", "试用中"],
  proven: ["success", "Proven", "已验证"],
});

const Fate = badgesFor({
  waiting: ["warning", "To review", "待审核"],
  inForce: ["success", "In force", "生效中"],
  approved: ["neutral", "Was in force", "曾生效"],
  dropped: ["neutral", "Not approved", "未获批准"],
});

function fateOf({ version, approvedBy }: Version, { state, activeVersion, proposedVersion }: Lesson) {
  if (version === proposedVersion) return "waiting";
  if (version === activeVersion && state === "active") return "inForce";
  return approvedBy ? "approved" : "dropped";
}

const History = ({ lesson, shown }: { lesson: Lesson; shown: Version }) => (
  <Panel flush title={t("History", "历史版本")}>
    <div className="divide-y">
      {lesson.versions.map((one) => (
        <Link
          key={one.version}
          to={`?version=${one.version}`}
          preventScrollReset
          aria-current={one === shown ? "true" : undefined}
          className="block px-4 py-2 -outline-offset-2 hover:bg-canvas aria-[current]:shadow-[inset_3px_0_var(--color-accent)]"
        >
          <span className="flex justify-between font-medium">
            {t(`Version ${one.version}`, `版本 ${one.version}`)} <Fate of={fateOf(one, lesson)} />
          </span>
          <span className="text-xs text-muted wrap-anywhere">
            {one.proposedBy} · <Time at={one.proposedAt} />
            {one.approvedBy && t(` · approved by ${one.approvedBy}`, ` · 由 ${one.approvedBy} 批准`)}
          </span>
        </Link>
      ))}
    </div>
  </Panel>
);

const TrackRecord = ({ standing, uses, right, wrong, cleared, firing }: NonNullable<Lesson["record"]>) => (
  <Panel title={t("Track record", "使用记录")} actions={<Standing of={standing} />}>
    <Facts
      items={[
        [t("Named as the cause", "被判定为原因"), uses],
        [t("People said right", "反馈正确"), right],
        [t("People said wrong", "反馈错误"), wrong],
        [t("Cleared after its fix", "修复后恢复"), cleared],
        [t("Still firing after it", "修复后仍告警"), firing],
      ]}
    />
  </Panel>
);

/** What putting it in force would change; for the one in force, what it changed from the one approved before. */
function baseOf({ version }: Version, { versions, activeVersion }: Lesson) {
  if (version !== activeVersion) return versions.find((one) => one.version === activeVersion);
  return versions.find((one) => one.approvedBy && one.version < version);
}

function Review({ lesson, shown }: { lesson: Lesson; shown: Version }) {
  const base = baseOf(shown, lesson);
  const { version } = shown;
  return (
    <div className="grid items-start gap-4 lg:grid-cols-[1fr_18rem]">
      <div className="min-w-0 space-y-4">
        <div className="flex flex-wrap items-center justify-between gap-2">
          <p className="font-medium">
            {base
              ? t(
                  `Version ${version}, compared with version ${base.version}`,
                  `版本 ${version}，与版本 ${base.version} 对比`,
                )
              : t(`Version ${version}, all of it new`, `版本 ${version}，全部为新增`)}
          </p>
          <div className="flex gap-2">
            <VersionActions lesson={lesson} shown={shown} />
          </div>
        </div>
        <Differences title={t("Playbook", "排查手册")} before={base?.playbook ?? ""} after={shown.playbook} />
        <Differences title={t("Skill", "技能")} before={base?.skill ?? ""} after={shown.skill} />
      </div>
      <div className="space-y-4">
        <History lesson={lesson} shown={shown} />
        {lesson.record && <TrackRecord {...lesson.record} />}
      </div>
    </div>
  );
}

export default function LessonPage() {
  const id = Number(useParams().id);
  const query = useData(["lesson", id], () => body(api.GET("/api/lessons/{id}", { params: { path: { id } } })), [
    "skill",
    "incident",
  ]);
  const [chosen, choose] = useFilter("version");
  const lesson = query.data;
  const wanted = Number(chosen) || lesson?.proposedVersion || lesson?.activeVersion;
  const shown = lesson?.versions.find(({ version }) => version === wanted) ?? lesson?.versions[0];
  const about = lesson && (
    <>
      <LessonState of={lesson.state} />
      <Link to={`/incidents/${lesson.incidentId}`} className="link">
        {t(`Learned from incident #${lesson.incidentId}`, `来自故障 #${lesson.incidentId}`)}
      </Link>
    </>
  );
  return (
    <Page
      title={lesson?.name ?? t("Lesson", "经验")}
      about={about}
      actions={shown && <ProposeEdit id={id} shown={shown} onProposed={() => choose("")} />}
      back={{ to: "/learning", label: t("Lessons", "经验") }}
    >
      <Loaded query={query}>{(loaded) => shown && <Review lesson={loaded} shown={shown} />}</Loaded>
    </Page>
  );
}
