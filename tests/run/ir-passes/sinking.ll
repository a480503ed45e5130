; Addresses that are sunk through phis, one after the other and far from their base, and a mask that is tested twice.
; EXIT: 57
@record = internal global [400100 x i8] zeroinitializer, align 8

define i32 @update(ptr %p, i32 %flags) noinline {
entry:
  %bit = and i32 %flags, 8
  %is_clear = icmp eq i32 %bit, 0
  br i1 %is_clear, label %left, label %right
left:
  %near.left = getelementptr i8, ptr %p, i64 5001
  %far.left = getelementptr i8, ptr %p, i64 400016
  store i8 2, ptr %near.left
  br label %join
right:
  %near.right = getelementptr i8, ptr %p, i64 5001
  %far.right = getelementptr i8, ptr %p, i64 400016
  store i32 40, ptr %far.right
  br label %join
join:
  %near = phi ptr [ %near.left, %left ], [ %near.right, %right ]
  %far = phi ptr [ %far.left, %left ], [ %far.right, %right ]
  %extra = phi i32 [ 1, %left ], [ 3, %right ]
  %byte = load i8, ptr %near
  %word = load i32, ptr %far
  %wide = zext i8 %byte to i32
  %sum = add i32 %word, %wide
  %is_set = icmp ne i32 %bit, 0
  %bonus = select i1 %is_set, i32 9, i32 0
  %more = add i32 %extra, %bonus
  %result = add i32 %sum, %more
  ret i32 %result
}

define i32 @main() {
  %first = call i32 @update(ptr @record, i32 7)
  %second = call i32 @update(ptr @record, i32 8)
  %byte = load i8, ptr getelementptr (i8, ptr @record, i64 5001)
  %word = load i32, ptr getelementptr (i8, ptr @record, i64 400016)
  %wide = zext i8 %byte to i32
  %stored = add i32 %word, %wide
  %error = sub i32 %stored, 42
  %sum = add i32 %first, %second
  %result = add i32 %sum, %error
  ret i32 %result
}
