ALTER TABLE "sessions" ADD COLUMN "kind" text DEFAULT 'chat' NOT NULL;--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "privacy" text DEFAULT 'restricted' NOT NULL;--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "channel" text;--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "chat" text;--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "room" text;--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "aside_about" integer;--> statement-breakpoint
ALTER TABLE "sessions" ADD COLUMN "task_id" integer;--> statement-breakpoint
-- Each session's key spelt these columns. A member's was its home's, followed by /task/ID/UUID.
UPDATE "sessions" SET
	"kind" = CASE
		WHEN "key" ~ '^incident:\d+$' THEN 'incident'
		WHEN "key" ~ '^incident:\d+/investigation$' THEN 'investigation'
		WHEN "key" ~ '^incident:\d+/postmortem/' THEN 'postmortem'
		WHEN "parent_id" IS NOT NULL AND "key" ~ '/task/\d{1,9}/[0-9a-f-]{36}$' THEN 'member'
		WHEN "key" ~ '^chat:[^:]+:@[^/#]*/#\d+$' THEN 'aside'
		WHEN "key" ~ '^chat:api:[^#]*#once\.' THEN 'one_off'
		WHEN "key" ~ '^(room|pair|schedule):' THEN split_part("key", ':', 1)
		ELSE 'chat'
	END,
	"aside_about" = substring("key" FROM '^chat:[^:]+:@[^/#]*/#(\d{1,9})(?:/|$)')::integer,
	"channel" = substring("key" FROM '^chat:([^:]+):'),
	"chat" = CASE
		-- Editors and tool calls named an API client's session without escaping its id.
		WHEN "key" ~ '^chat:api:@[^#]*/|^chat:api:@.*#.*#|^chat:api:@.*#tools\.' THEN substring("key" FROM '^chat:api:(.*)#')
		ELSE replace(replace(replace(substring("key" FROM '^chat:[^:]+:([^/#]*)'), '%23', '#'), '%2F', '/'), '%25', '%')
	END;--> statement-breakpoint
UPDATE "sessions" SET
	"privacy" = CASE
		WHEN "chat" LIKE '@%' THEN 'private'
		WHEN "kind" = 'member' OR ("kind" = 'chat' AND "key" !~ '^chat:[^:]+:[^/]*$') THEN 'restricted'
		ELSE 'shared'
	END,
	"room" = CASE WHEN "kind" = 'room' THEN substring("key" FROM '^room:(.*)$') END,
	"task_id" = CASE WHEN "kind" = 'member' THEN substring("key" FROM '/task/(\d{1,9})/[0-9a-f-]{36}$')::integer END;
