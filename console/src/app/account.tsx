import { LogOut, Monitor, Moon, Sun } from "lucide-react";
import { api } from "../api/client.ts";
import { roleName, useMe } from "../api/me.ts";
import { prefer, t, usePreferences } from "../preferences.ts";
import { Action } from "../ui/actions.tsx";
import { Button } from "../ui/button.tsx";

const THEMES = {
  system: { icon: Monitor, next: "dark", label: () => t("Theme: as the system", "主题：跟随系统") },
  dark: { icon: Moon, next: "light", label: () => t("Theme: dark", "主题：深色") },
  light: { icon: Sun, next: "system", label: () => t("Theme: light", "主题：浅色") },
} as const;

export function PreferenceButtons() {
  const { theme, language } = usePreferences();
  const { icon, next, label } = THEMES[theme];
  return (
    <>
      <Button look="quiet" icon={icon} aria-label={label()} onPress={() => prefer({ theme: next })} />
      <Button look="quiet" onPress={() => prefer({ language: language === "en" ? "zh" : "en" })}>
        {t("中文", "English")}
      </Button>
    </>
  );
}

async function signOut() {
  await api.POST("/auth/sign-out");
  location.assign("/");
}

export function Account() {
  const { name, role } = useMe();
  return (
    <div className="border-t pt-3">
      <p className="truncate px-2 pb-1">
        <span className="font-medium">{name}</span> <span className="text-muted">· {roleName(role)}</span>
      </p>
      <div className="flex flex-wrap">
        <PreferenceButtons />
        <Action needs="viewer" look="quiet" icon={LogOut} label={t("Sign out", "退出")} run={signOut} />
      </div>
    </div>
  );
}
