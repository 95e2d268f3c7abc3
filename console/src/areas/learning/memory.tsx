import { Plus } from "lucide-react";
import { api, body, type Item } from "../../api/client.ts";
import { useData } from "../../api/queries.ts";
import { t } from "../../preferences.ts";
import { FormAction } from "../../ui/actions.tsx";
import { Field } from "../../ui/fields.tsx";
import { Page, Panel } from "../../ui/layout.tsx";
import { Empty, Loaded } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";

type Note = Item<"/api/memory">;

const KEEPER = { team: "operator", personal: "viewer" } as const;

const NoteField = ({ text }: { text?: string }) => (
  <Field
    name="text"
    label={t("Note", "笔记")}
    hint={t("One fact, in up to 500 characters.", "一条事实，最多 500 个字符。")}
    defaultValue={text}
    rows={4}
    isRequired
    autoFocus
  />
);

function NoteRow({ id, scope, text, createdBy, createdAt, editedBy, editedAt }: Note) {
  const params = { path: { id } };
  return (
    <li className="flex flex-wrap items-center justify-end gap-x-1 px-4 py-2">
      <div className="min-w-0 flex-1 basis-72 wrap-anywhere">
        <p>{text}</p>
        <p className="text-xs text-muted">
          M{id} · {editedBy ? t(`edited by ${editedBy}`, `由 ${editedBy} 修改`) : createdBy} ·{" "}
          <Time at={editedAt ?? createdAt} />
        </p>
      </div>
      <FormAction
        needs={KEEPER[scope]}
        look="quiet"
        label={t("Edit", "修改")}
        title={t(`Edit M${id}`, `修改 M${id}`)}
        run={(value) => api.PATCH("/api/memory/{id}", { params, body: { text: value("text") } })}
      >
        <NoteField text={text} />
      </FormAction>
      <FormAction
        needs={KEEPER[scope]}
        look="quiet"
        label={t("Forget", "删除")}
        title={t(`Forget M${id}?`, `删除 M${id}？`)}
        run={() => api.DELETE("/api/memory/{id}", { params })}
      >
        <p className="wrap-anywhere">{text}</p>
      </FormAction>
    </li>
  );
}

function Notes({ scope, title, purpose, all }: { scope: Note["scope"]; title: string; purpose: string; all: Note[] }) {
  const notes = all.filter((note) => note.scope === scope);
  const add = (
    <FormAction
      needs={KEEPER[scope]}
      icon={Plus}
      label={t("Add a note", "添加笔记")}
      title={title}
      run={(value) => api.POST("/api/memory", { body: { scope, text: value("text") } })}
    >
      <NoteField />
    </FormAction>
  );
  return (
    <Panel flush title={title} actions={add}>
      {notes.length === 0 ? (
        <Empty title={t("No note yet", "还没有笔记")}>{purpose}</Empty>
      ) : (
        <ul className="divide-y">
          {notes.map((note) => (
            <NoteRow key={note.id} {...note} />
          ))}
        </ul>
      )}
    </Panel>
  );
}

export default function Memory() {
  const notes = useData(["memory"], () => body(api.GET("/api/memory")), ["memory"]);
  return (
    <Page
      title={t("Memory", "记忆")}
      about={t("Short notes that the assistant always has before it.", "助手始终记得的简短笔记。")}
    >
      <Loaded query={notes}>
        {({ items }) => (
          <>
            <Notes
              scope="team"
              all={items}
              title={t("The team's notes", "团队笔记")}
              purpose={t(
                "For facts such as who owns a service, or when a batch job runs.",
                "可记录服务归属、批处理时间之类的事实。",
              )}
            />
            <Notes
              scope="personal"
              all={items}
              title={t("Your own notes", "个人笔记")}
              purpose={t(
                "For how you like to be answered. Nobody else sees them here.",
                "可记录你偏好的回答方式，其他人在这里看不到。",
              )}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}
