UPDATE "events" SET "seq" = (SELECT coalesce(max("seq"), 0) FROM "events") + "waiting"."place"
FROM (SELECT "id", row_number() OVER (ORDER BY "id") AS "place" FROM "events" WHERE "seq" IS NULL) "waiting"
WHERE "events"."id" = "waiting"."id";--> statement-breakpoint
DROP INDEX "events_seq_index";--> statement-breakpoint
DROP INDEX "events_id_index";--> statement-breakpoint
DROP INDEX "events_session_id_seq_index";--> statement-breakpoint
ALTER TABLE "events" DROP COLUMN "id";--> statement-breakpoint
ALTER TABLE "events" ADD PRIMARY KEY ("seq");--> statement-breakpoint
ALTER TABLE "events" ALTER COLUMN "seq" SET NOT NULL;--> statement-breakpoint
CREATE INDEX "events_session_id_seq_index" ON "events" USING btree ("session_id","seq");--> statement-breakpoint
-- A function, since only a statement that begins after the lock is taken sees what its last holder wrote.
CREATE FUNCTION lock_mirror_end() RETURNS bigint LANGUAGE plpgsql VOLATILE AS $$ BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('dutyroom mirror'));
  RETURN coalesce((SELECT "seq" FROM "events" ORDER BY "seq" DESC LIMIT 1), 0);
END $$;
