// Rust's standard library imports bcryptprimitives.dll, which every Windows 10 has and Wine 8 lacks.
#include <windows.h>

BOOLEAN NTAPI SystemFunction036(void* buffer, ULONG bytes);

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE* buffer, SIZE_T bytes) { return SystemFunction036(buffer, bytes); }
