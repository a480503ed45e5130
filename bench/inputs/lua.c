// Runs calls, table updates and string operations in the interpreter.
#include "lauxlib.h"
#include "lualib.h"

int main(void) {
    static const char script[] =
        "local function paths(x, y) if x == 0 or y == 0 then return 1 end return paths(x - 1, y) + paths(x, y - 1) end\n"
        "local counts, words = {}, {}\n"
        "for n = 1, 3000000 do local key = n * n % 1009; counts[key] = (counts[key] or 0) + 1 end\n"
        "for n = 1, 200000 do words[n] = ('%d'):format(n * 31):reverse() end\n"
        "local text, runs = table.concat(words, ' '):gsub('1+', '1')\n"
        "print(paths(12, 12), counts[1], #text, runs)\n";
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    return luaL_dostring(state, script);
}
