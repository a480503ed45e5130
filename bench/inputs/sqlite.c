// Fills a table, indexes it, and joins it with itself.
#include <stdio.h>

#include "sqlite3.h"

static int print(void *unused, int count, char **values, char **names) {
    for (int column = 0; column < count; column++) printf("%s%c", values[column], column + 1 < count ? ' ' : '\n');
    return 0;
}

int main(void) {
    static const char script[] =
        "create table orders (id integer primary key, customer, note);"
        "with recursive ids(id) as (select 1 union all select id + 1 from ids where id < 200000)"
        "  insert into orders select id, id * 7919 % 50021, printf('order %x', id * id) from ids;"
        "create index by_customer on orders (customer);"
        "select count(*), sum(length(b.note)) from orders a join orders b using (customer) where a.note like '%a%';"
        "select substr(note, -1), count(*) from orders group by 1 order by 2, 1;";
    sqlite3 *database;
    return sqlite3_open(":memory:", &database) || sqlite3_exec(database, script, print, NULL, NULL);
}
