import { History, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { DialogTrigger } from "react-aria-components";
import { Link, Navigate, useSearchParams } from "react-router";
import { t } from "../../preferences.ts";
import { Severity } from "../../shared/incident-badges.tsx";
import { Button, buttonClass } from "../../ui/button.tsx";
import { Sheet } from "../../ui/dialog.tsx";
import { Page } from "../../ui/layout.tsx";
import { Loaded } from "../../ui/states.tsx";
import { useIncident } from "../incidents/incident/queries.ts";
import { Standing } from "../incidents/standing.tsx";
import { Conversation } from "./conversation.tsx";
import { Places } from "./places.tsx";

/** `crypto.randomUUID` is missing from a page that is served over plain HTTP. */
const newName = () => [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");

export default function Chat() {
  const [params] = useSearchParams();
  const [incident, session] = [params.get("incident"), params.get("session")];
  if (incident) return <InIncident key={incident} id={Number(incident)} />;
  if (!session)
    return <Navigate replace to={`?${new URLSearchParams({ ...Object.fromEntries(params), session: newName() })}`} />;
  return (
    <Page title={t("Chat", "对话")} actions={<Ways />}>
      <BesidePlaces>
        <Conversation key={session} place={{ session }} />
      </BesidePlaces>
    </Page>
  );
}

function InIncident({ id }: { id: number }) {
  const query = useIncident(id);
  const incident = query.data;
  return (
    <Page
      title={incident ? `#${id} ${incident.title}` : t("Chat", "对话")}
      back={{ to: `/incidents/${id}`, label: t("The incident", "故障详情") }}
      actions={<Ways />}
      about={
        incident && (
          <>
            <Severity of={incident.severity} />
            <Standing incident={incident} />
          </>
        )
      }
    >
      <BesidePlaces>
        <Loaded query={query}>{({ agent }) => <Conversation place={{ incident: id }} usualAgent={agent} />}</Loaded>
      </BesidePlaces>
    </Page>
  );
}

const BesidePlaces = ({ children }: { children: ReactNode }) => (
  <div className="grid flex-1 grid-cols-1 gap-8 lg:grid-cols-[minmax(0,1fr)_15rem]">
    {children}
    <div className="sticky top-6 max-h-[80dvh] self-start overflow-y-auto max-lg:hidden">
      <Places />
    </div>
  </div>
);

const Ways = () => (
  <>
    <div className="lg:hidden">
      <DialogTrigger>
        <Button icon={History}>{t("Conversations", "对话列表")}</Button>
        <Sheet title={t("Conversations", "对话列表")}>{(close) => <Places onGo={close} />}</Sheet>
      </DialogTrigger>
    </div>
    <Link to="/chat" className={buttonClass()}>
      <Plus aria-hidden className="size-4" />
      {t("New chat", "新对话")}
    </Link>
  </>
);
