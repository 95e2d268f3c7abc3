import { useState } from "react";
import { Autocomplete, Input, Menu, MenuItem, TextField } from "react-aria-components";
import { useNavigate } from "react-router";
import { api, body } from "../api/client.ts";
import { useData } from "../api/queries.ts";
import { prefer, t, usePreferences } from "../preferences.ts";
import { Sheet } from "../ui/dialog.tsx";
import { useAreas } from "./navigation.ts";

interface Choice {
  label: string;
  hint?: string;
  run(): unknown;
}

function useChoices(typed: string): Choice[] {
  const navigate = useNavigate();
  const { language } = usePreferences();
  const open = useData(["palette"], () =>
    body(api.GET("/api/incidents", { params: { query: { status: "open,acknowledged", limit: 10 } } })),
  );
  const go = (path: string) => () => navigate(path);
  const known: Choice[] = [
    ...(open.data?.items ?? []).map(({ id, title }) => ({ label: `#${id} ${title}`, run: go(`/incidents/${id}`) })),
    ...useAreas().flatMap(({ label: area, key, tabs }) =>
      tabs.map(({ label, path }, at) => ({
        label: label === area ? area : `${area} › ${label}`,
        hint: at === 0 ? `g ${key}` : undefined,
        run: go(path),
      })),
    ),
    { label: t("Light theme", "浅色主题"), run: () => prefer({ theme: "light" }) },
    { label: t("Dark theme", "深色主题"), run: () => prefer({ theme: "dark" }) },
    { label: t("中文", "English"), run: () => prefer({ language: language === "en" ? "zh" : "en" }) },
  ];
  if (!typed) return known;
  const number = /^#?(\d{1,9})$/.exec(typed)?.[1];
  return [
    ...(number
      ? [{ label: t(`Open incident #${number}`, `打开故障 #${number}`), run: go(`/incidents/${number}`) }]
      : []),
    ...known.filter(({ label }) => label.toLowerCase().includes(typed.toLowerCase())),
    {
      label: t(`Search everything for “${typed}”`, `全文搜索“${typed}”`),
      run: go(`/sessions/search?${new URLSearchParams({ q: typed })}`),
    },
  ];
}

export default function Palette({ close }: { close(): void }) {
  const [typed, setTyped] = useState("");
  const choices = useChoices(typed.trim());
  const title = t("Go to a page or an incident, or search", "跳转到页面或故障，或搜索");
  return (
    <Sheet title={title} hideTitle isOpen onOpenChange={close}>
      {() => (
        <Autocomplete inputValue={typed} onInputChange={setTyped}>
          <TextField aria-label={title} autoFocus>
            <Input role="combobox" aria-expanded placeholder={title} className="field" />
          </TextField>
          <Menu aria-label={title} onClose={close} className="-mx-2 -my-2 max-h-[55vh] overflow-y-auto outline-none">
            {choices.map(({ label, hint, run }) => (
              <MenuItem
                key={label}
                id={label}
                textValue={label}
                onAction={() => {
                  close();
                  run();
                }}
                className="flex min-h-10 cursor-pointer items-center justify-between gap-3 rounded-md px-3 outline-none data-focused:bg-raised md:min-h-9"
              >
                <span className="truncate">{label}</span>
                <kbd className="font-mono text-xs text-muted">{hint}</kbd>
              </MenuItem>
            ))}
          </Menu>
        </Autocomplete>
      )}
    </Sheet>
  );
}
