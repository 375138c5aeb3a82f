package io.hudijoin.sql;

import io.hudijoin.description.JobDescription.Write;
import io.hudijoin.sql.script.Login;
import io.hudijoin.sql.script.Settings;
import java.util.List;
import java.util.Map;

/**
 * The job that a script describes, with nothing looked up yet. Python's {@code hudijoin.sql} makes
 * a {@code Job} of it, and so puts it through the checks that a job in Python gets.
 *
 * @param warehouse the folder of the first Hudi catalog that is written, or null
 * @param logins by the id that a MySQL table or a topic in {@code writes} names
 * @param notices what is skipped or ignored, each with its line
 */
public record ScriptJob(
    Settings.ForJob settings,
    String warehouse,
    List<Write> writes,
    Map<String, Login> logins,
    List<String> notices) {}
