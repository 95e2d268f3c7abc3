import { link, literal } from "../../../core/chat/markdown.ts";
import { SEVERITY_MARKS } from "../../../core/chat/markups.ts";
import type { Action, Message } from "../../../core/chat/message.ts";
import type { Db } from "../../../core/db/store.ts";
import { formatTime } from "../../../core/util/clock.ts";
import type { Translate, Worded } from "../../../core/util/language.ts";
import { clip, oneLine } from "../../../core/util/text.ts";
import type { Alert, AlertSeverity } from "../../alerts/alert.ts";
import { entryOf } from "../../services/catalogue.ts";
import { commonestAlerts, worstAlerts } from "../alert-rows.ts";
import type { CardConfig } from "../config.ts";
import type { Survey } from "../survey.ts";
import type { Incident } from "../tables.ts";
import { describeHold } from "./holds.ts";

const SHOWN = 5;
const LONGEST_LINK = 500;
/** The labels that say where, which come first when there is not room for all. */
const PLACE_LABELS = ["instance", "host", "node", "pod", "cluster", "namespace", "env"];

export type View = Awaited<ReturnType<typeof viewOf>>;

/** All that is shown of an incident. Its size does not grow with the number of alerts. */
export async function viewOf(db: Db, config: CardConfig, incident: Incident, figures: Survey) {
  return {
    incident,
    figures,
    worst: await worstAlerts(db, incident.id, SHOWN),
    kinds: incident.storm ? await commonestAlerts(db, incident.id, SHOWN) : [],
    service: entryOf(config.services, incident.service),
    timeZone: config.incidents.timezone,
  };
}

export const titleOf = ({ id, title, storm }: Incident, t: Translate): string =>
  `#${id} ${storm ? t("Alert storm", "告警风暴") : title}`;

/** The title, without its summary once that misleads: its figures were the bad ones, and it spoke of one alert. */
export function headlineOf({ incident, worst }: View, t: Translate): string {
  const { title, status, alertCount } = incident;
  if (status !== "resolved" && alertCount === 1) return titleOf(incident, t);
  const names = worst.map(({ name }) => clip(oneLine(name), 200));
  const name =
    names.find((name) => `${title}: `.startsWith(`${name}: `)) ??
    ((alertCount === 1 && names[0]) || title.replace(/: .*/, ""));
  return titleOf({ ...incident, title: name }, t);
}

export const severityWord = (severity: AlertSeverity, t: Translate): string =>
  ({ critical: t("critical", "严重"), warning: t("warning", "警告"), info: t("info", "提示") })[severity];

export function placeOf({ labels, name }: Alert): string {
  const rank = (label: string) => (PLACE_LABELS.includes(label) ? PLACE_LABELS.indexOf(label) : PLACE_LABELS.length);
  const telling = Object.entries(labels).filter(([label]) => label !== "alertname" && label !== "severity");
  const written = telling.sort(([a], [b]) => rank(a) - rank(b)).map(([label, value]) => `${label}=${value}`);
  return clip(oneLine(written.join(" ")), 140) || clip(oneLine(name), 140);
}

export const nameAndPlace = (alert: Alert): string =>
  [...new Set([clip(oneLine(alert.name), 140), placeOf(alert)])].join(" ");

export const tally = (active: number, all: number, t: Translate): string =>
  active > 0
    ? t(`${active} of ${all} firing`, `共 ${all} 条，${active} 条未恢复`)
    : t(`all ${all} recovered`, `${all} 条全部恢复`);

export function actionsOf({ id, status, silencedUntil }: Incident, t: Translate): Action[] {
  if (status === "resolved") return [];
  const acknowledge: Action = { label: t("Acknowledge", "认领"), command: `/ack ${id}`, style: "primary" };
  const silence: Action = { label: t("Silence 1h", "静默 1 小时"), command: `/silence ${id} 1h` };
  const resolve: Action = { label: t("Resolve", "解决"), command: `/resolve ${id}` };
  return [...(status === "acknowledged" ? [] : [acknowledge]), ...(silencedUntil ? [] : [silence]), resolve];
}

export function statusOf(
  { incident, figures, timeZone }: Pick<View, "incident" | "figures" | "timeZone">,
  t: Translate,
): string {
  const { status, acknowledgedBy: taker, resolvedBy, silencedUntil, severity } = incident;
  if (status === "resolved")
    return resolvedBy ? t(`resolved by ${resolvedBy}`, `已由 ${resolvedBy} 解决`) : t("recovered", "已恢复");
  const until = silencedUntil && formatTime(silencedUntil, timeZone);
  const words = [
    severityWord(severity, t),
    status === "acknowledged" && t(`acknowledged by ${taker}`, `${taker} 已认领`),
    status === "stale" && t("stale", "已失联"),
    figures.flapping > 0 && t("flapping", "反复抖动"),
    until && t(`silenced until ${until}`, `静默至 ${until}`),
    incident.hold && describeHold(incident.hold, t),
  ];
  return words.filter(Boolean).join(t(", ", "，"));
}

export const incidentCard =
  (view: View): Worded<Message> =>
  (t) => {
    const { incident, figures, service, timeZone } = view;
    const { alertCount, assignee, relatedTo, status } = incident;
    const fields = [
      [t("Status", "状态"), statusOf(view, t)],
      [t("Since", "开始于"), formatTime(incident.startedAt, timeZone)],
      [
        t("Service", "服务"),
        [incident.service && clip(incident.service, 80), service?.owner].filter(Boolean).join(" · "),
      ],
      [t("Alerts", "告警"), alertCount > 1 && tally(figures.active, alertCount, t)],
      [t("Assigned to", "负责人"), assignee],
      [
        t("May follow from", "可能源于"),
        relatedTo && t(`#${relatedTo}, on a dependency`, `#${relatedTo}（其依赖的服务）`),
      ],
    ] as const;
    return {
      card: {
        title: headlineOf(view, t),
        severity: status === "resolved" ? "ok" : incident.severity,
        fields: fields.flatMap(([label, value]) => (value ? [{ label, value }] : [])),
        actions: actionsOf(incident, t),
      },
      text: (incident.storm ? digest(view, t) : details(view, t)).filter(Boolean).join("\n\n"),
    };
  };

function details(view: View, t: Translate) {
  const { incident, worst, service } = view;
  const { summary, description, runbookUrl = service?.runbook, url } = worst[0]?.alert ?? {};
  const isOver = incident.status === "resolved";
  const isInHeadline = summary && headlineOf(view, t).includes(oneLine(summary));
  const about = [!isInHeadline && summary, description].filter(Boolean).join("\n");
  // Its figures are from when it fired, and must not read as the present.
  const when = isOver ? t("While it fired: ", "告警期间：") : "";

  const isMixed = worst.some(({ name }) => name !== worst[0]?.name);
  const lines = worst.flatMap(({ alert, name, state, hold }) => {
    const which = isMixed ? nameAndPlace(alert) : placeOf(alert);
    const mark = state === "resolved" && !isOver ? `${SEVERITY_MARKS.ok} ` : "";
    const held = hold && !incident.hold && !isOver ? ` · ${describeHold(hold, t)}` : "";
    return which === name && worst.length === 1 ? [] : `- ${mark}${literal(which + held)}`;
  });
  const more = incident.alertCount - worst.length;
  const linked = (label: string, to?: string) => (to && to.length <= LONGEST_LINK ? [link(label, to)] : []);
  return [
    about && when + literal(clip(about, 500)),
    lines.join("\n"),
    more > 0 && t(`and ${more} more`, `另有 ${more} 条`),
    [...linked(t("Runbook", "处理手册"), runbookUrl), ...linked(t("Source", "来源"), url)].join(" · "),
  ];
}

function digest({ incident, kinds, figures }: View, t: Translate) {
  const more = figures.active - kinds.reduce((sum, { count }) => sum + count, 0);
  return [
    kinds
      .map(
        ({ name, severity, count }) =>
          `- ${SEVERITY_MARKS[severity]} ${literal(clip(oneLine(name), 80))}${count > 1 ? ` × ${count}` : ""}`,
      )
      .join("\n"),
    more > 0 && t(`and ${more} more`, `另有 ${more} 条`),
    incident.status !== "resolved" &&
      t("Too many fired at once to post each, so they share this incident.", "同时触发的告警过多，已合并为一个故障。"),
  ];
}

export const standingOf = ({ status, acknowledgedBy }: Incident, t: Translate): string =>
  ({
    open: t("not acknowledged", "未认领"),
    acknowledged: t(`acknowledged by ${acknowledgedBy}`, `${acknowledgedBy} 已认领`),
    stale: t("stale", "已失联"),
    resolved: t("over", "已结束"),
  })[status];
