// nvrtc FLAG... -o OUTPUT SOURCE   Compiles CUDA C to PTX with the NVRTC that it is linked to.
#include <stdio.h>
#include <stdlib.h>

int nvrtcCreateProgram(void **program, const char *source, const char *name, int header_count,
                       const char *const *headers, const char *const *header_names);
int nvrtcCompileProgram(void *program, int flag_count, char **flags);
int nvrtcGetProgramLogSize(void *program, size_t *size);
int nvrtcGetProgramLog(void *program, char *log);
int nvrtcGetPTXSize(void *program, size_t *size);
int nvrtcGetPTX(void *program, char *ptx);

static int fail(const char *message) {
    fprintf(stderr, "nvrtc: %s\n", message);
    return 1;
}

int main(int count, char **arguments) {
    if (count < 4) return fail("expected FLAG... -o OUTPUT SOURCE");
    const char *path = arguments[count - 1];
    FILE *input = fopen(path, "r");
    char *source = NULL;
    size_t size = 0;
    if (!input || getdelim(&source, &size, 0, input) < 0) return fail("can't read the source");

    // NVRTC has `assert` and `printf` built in, and none of the host's headers.
    const char *names[] = {"cassert", "cstdio"}, *headers[] = {"#define __assert_fail(...) __assertfail(__VA_ARGS__, 1)", ""};
    void *program;
    if (nvrtcCreateProgram(&program, source, path, 2, headers, names)) return fail("can't start");
    int failed = nvrtcCompileProgram(program, count - 4, arguments + 1);
    (failed ? nvrtcGetProgramLogSize : nvrtcGetPTXSize)(program, &size);
    char *text = calloc(size + 1, 1);
    (failed ? nvrtcGetProgramLog : nvrtcGetPTX)(program, text);
    if (failed) return fail(text);
    FILE *output = fopen(arguments[count - 2], "w");
    return !output || fputs(text, output) < 0 || fclose(output) ? fail("can't write the output") : 0;
}
