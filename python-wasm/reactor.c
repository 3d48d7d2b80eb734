// CPython as a WASI reactor: the host copies source text in, and runs it one turn at a time.

#include <Python.h>

#define EXPORT(name) __attribute__((export_name(name)))
#define STDLIB L"/usr/local/lib/python3.13"

// The namespace that all turns share. It is not __main__'s, which is left to the snippet.
static PyObject *globals;

static void check(PyStatus status) {
    if (PyStatus_Exception(status)) {
        Py_ExitStatusException(status);
    }
}

static void initialize(void) {
    PyPreConfig preconfig;
    PyPreConfig_InitIsolatedConfig(&preconfig);
    preconfig.utf8_mode = 1;
    check(Py_PreInitialize(&preconfig));

    // The isolated configuration ignores the environment and installs no signal handlers.
    PyConfig config;
    PyConfig_InitIsolatedConfig(&config);
    config.use_hash_seed = 1;
    config.hash_seed = 0;
    config.site_import = 0;
    config.write_bytecode = 0;
    config.module_search_paths_set = 1;
    check(PyWideStringList_Append(&config.module_search_paths, STDLIB));
    check(PyWideStringList_Append(&config.argv, L"snippet.py"));
    // Gives frozen modules, such as os, their __file__.
    check(PyConfig_SetString(&config, &config.stdlib_dir, STDLIB));
    check(PyConfig_SetString(&config, &config.home, L"/usr/local"));
    check(PyConfig_SetString(&config, &config.executable, L"/usr/local/bin/python3"));
    check(Py_InitializeFromConfig(&config));
    PyConfig_Clear(&config);

    globals = Py_BuildValue("{sssO}", "__name__", "__turn__", "__builtins__", PyEval_GetBuiltins());
    if (globals == NULL) {
        Py_FatalError("cannot create the turn namespace");
    }
}

// Returns NULL when memory is exhausted.
EXPORT("host_alloc") void *host_alloc(size_t len) {
    return malloc(len ? len : 1);
}

// Runs `len` bytes of UTF-8 as statements and frees them. Returns 0, or 1 after printing a traceback.
EXPORT("turn") int turn(char *source, size_t len) {
    if (globals == NULL) {
        initialize();
    }

    // A bytes object adds the terminating NUL, and refuses embedded ones.
    PyObject *bytes = PyBytes_FromStringAndSize(source, len);
    free(source);
    char *text;
    PyObject *code = NULL;
    if (bytes != NULL && PyBytes_AsStringAndSize(bytes, &text, NULL) == 0) {
        PyCompilerFlags flags = {PyCF_SOURCE_IS_UTF8 | PyCF_IGNORE_COOKIE, PY_MINOR_VERSION};
        code = Py_CompileStringExFlags(text, "<turn>", Py_file_input, &flags, -1);
    }
    Py_XDECREF(bytes);

    PyObject *result = code ? PyEval_EvalCode(code, globals, globals) : NULL;
    Py_XDECREF(code);
    if (result != NULL) {
        Py_DECREF(result);
        return 0;
    }

    // PyErr_Print would end the process on SystemExit, and call a hook that the snippet can replace.
    PyObject *error = PyErr_GetRaisedException();
    PyErr_DisplayException(error);
    Py_DECREF(error);
    return 1;
}
