/*
 * The entry points of the commands. Each command has a source file, and an entry in `commands` in
 * main.c.
 *
 * `argv` starts with the command's name. The return value is the exit status, unless `error` is
 * set, in which case the error determines the status.
 */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "util/error.h"

enum exit_status execute_list_command(char **argv, GError **error);
enum exit_status execute_count_command(char **argv, GError **error);
enum exit_status execute_explain_command(char **argv, GError **error);
enum exit_status execute_run_command(char **argv, GError **error);
enum exit_status execute_report_command(char **argv, GError **error);
enum exit_status execute_check_command(char **argv, GError **error);
enum exit_status execute_verify_command(char **argv, GError **error);
enum exit_status execute_record_command(char **argv, GError **error);
enum exit_status execute_compare_command(char **argv, GError **error);
enum exit_status execute_tune_command(char **argv, GError **error);

#endif
