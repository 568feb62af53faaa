// The rules of data clauses.
#include "unit.h"

typedef struct Holder {
  int before;
  int *values;
  int fixed[4];
} Holder;

// A descriptor with room for two dimensions.
typedef union Descriptor {
  AccordDescriptor of;
  char room[24 + 2 * 24];
} Descriptor;

static Descriptor vector(int *base, int64_t extent, int64_t step) {
  Descriptor descriptor = {
      .of = {(char *)base, sizeof *base, 0, 1, 0, ACCORD_DESCRIPTOR_ALLOCATABLE, 0}};
  descriptor.of.dimensions[0].lower = 1;
  descriptor.of.dimensions[0].extent = extent;
  descriptor.of.dimensions[0].stride = step * (int64_t)sizeof *base;
  return descriptor;
}

#define DESCRIBED(construct, action, holder, whole, part)                                          \
  accord_add_descriptor(construct, OPERAND(#whole, #whole, action, 0), holder, whole, part)

TEST(data_moves_only_when_both_counts_pass_zero) {
  int value = 1;
  AccordConstruct *region = OPEN(DATA);
  WHOLE(region, COPY, value);
  accord_enter(region);
  value = 2;
  acc_copyin(&value, sizeof value);
  acc_copyin(&value, sizeof value);
  assert_int_equal(ON_DEVICE(value), 1);
  acc_copyout_finalize(&value, sizeof value);
  acc_copyout(&value, sizeof value);
  assert_int_equal(value, 2);
  acc_create(&value, sizeof value);
  accord_close(region);
  assert_int_equal(value, 2);
  acc_copyout(&value, sizeof value);
  assert_int_equal(value, 1);
}

TEST(copyin_and_copyout_make_copy_in_either_order) {
  for (int order = 0; order < 2; order++) {
    int value = 5;
    AccordConstruct *c = OPEN(DATA);
    order ? WHOLE(c, COPYOUT, value) : WHOLE(c, COPYIN, value);
    order ? WHOLE(c, COPYIN, value) : WHOLE(c, COPYOUT, value);
    accord_enter(c);
    ON_DEVICE(value)++;
    accord_close(c);
    assert_int_equal(value, 6);
  }
}

TEST(members_may_come_before_their_parent) {
  int values[3] = {1, 2, 3};
  Holder holder = {7, values, {0}};
  AccordConstruct *c = OPEN(DATA);
  WHOLE(c, COPY, holder.fixed);
  SECTION(c, COPY, holder.values, 1, 2);
  WHOLE(c, COPY, holder);
  accord_enter(c);
  assert_int_equal(ON_DEVICE(holder).before, 7);
  assert_ptr_equal(&ON_DEVICE(holder).values[1], acc_deviceptr(&values[1]));
  ON_DEVICE(holder).fixed[3] = 9;
  accord_close(c);
  assert_ptr_equal(holder.values, values);
  assert_int_equal(holder.fixed[3], 9);
}

TEST(an_implicit_object_takes_in_the_members_that_clauses_name) {
  Holder holder = {.before = 7};
  AccordConstruct *c = OPEN(PARALLEL);
  WHOLE(c, COPYOUT, holder.fixed);
  int32_t operand = IMPLICIT(c, holder);
  accord_enter(c);
  assert_int_equal(((Holder *)accord_translate(c, operand))->before, 7);
  accord_close(c);
}

TEST(update_leaves_attached_pointers_alone) {
  int values[3];
  Holder holder = {1, values, {0}};
  DIRECTIVE(ENTER_DATA, WHOLE(c, COPYIN, holder), SECTION(c, CREATE, holder.values, 0, 3));
  holder.before = holder.fixed[0] = 2;
  DIRECTIVE(UPDATE, WHOLE(c, UPDATE_DEVICE, holder));
  assert_ptr_equal(ON_DEVICE(holder).values, acc_deviceptr(values));
  assert_int_equal(ON_DEVICE(holder).before + ON_DEVICE(holder).fixed[0], 4);
  DIRECTIVE(UPDATE, WHOLE(c, UPDATE_HOST, holder));
  assert_ptr_equal(holder.values, values);
  acc_copyout(&holder, sizeof holder);
  assert_ptr_equal(holder.values, values);
  acc_delete(values, sizeof values);
}

TEST(attachments_are_counted) {
  int values[3];
  Holder holder = {.values = values};
  DIRECTIVE(ENTER_DATA, WHOLE(c, COPYIN, holder), WHOLE(c, CREATE, values));
  for (int i = 0; i < 3; i++)
    acc_attach((void **)&holder.values);
  acc_detach((void **)&holder.values);
  assert_ptr_equal(ON_DEVICE(holder).values, acc_deviceptr(values));
  acc_detach_finalize((void **)&holder.values);
  assert_ptr_equal(ON_DEVICE(holder).values, values);
  DIRECTIVE(EXIT_DATA, WHOLE(c, DELETE, holder), WHOLE(c, DELETE, values));
}

TEST(a_descriptor_travels_whole_with_a_biased_base) {
  int values[8];
  Descriptor member = vector(NULL, 0, 1), part = vector(values + 2, 3, 1);
  acc_copyin(&member, sizeof member);
  member = vector(values, 8, 1);
  DIRECTIVE(ENTER_DATA, DESCRIBED(c, CREATE, &member, &member, &part));
  assert_int_equal(ON_DEVICE(member).of.dimensions[0].extent, 8);
  assert_ptr_equal((int *)ON_DEVICE(member).of.base + 2, acc_deviceptr(values + 2));
  DIRECTIVE(EXIT_DATA, DESCRIBED(c, DELETE, &member, &member, &part));
  assert_ptr_equal(ON_DEVICE(member).of.base, values);
  acc_delete(&member, sizeof member);
}

TEST(strided_sections_move_only_their_elements) {
  int values[7] = {0, 1, 2, 3, 4, 5, 6};
  Descriptor whole = vector(values, 7, 1), backwards = vector(values + 5, 3, -2);
  AccordConstruct *c = OPEN(DATA);
  DESCRIBED(c, COPY, NULL, &whole, &backwards);
  accord_enter(c);
  assert_false(acc_is_present(values, sizeof(int)) || acc_is_present(values + 6, sizeof(int)));
  assert_int_not_equal(ON_DEVICE(values[2]), 2);
  for (int i = 1; i <= 5; i++)
    ON_DEVICE(values[i]) |= 8;
  accord_close(c);
  assert_memory_equal(values, ((int[]){0, 9, 2, 11, 4, 13, 6}), sizeof values);
}

TEST(a_block_of_a_cube_moves_row_by_row) {
  int cube[3][4][5] = {0}, changed = 0;
  AccordDimension block[] = {
      {1, 2, sizeof cube[0], 0}, {1, 2, sizeof cube[0][0], 0}, {2, 3, sizeof(int), 0}};
  AccordConstruct *c = OPEN(DATA);
  accord_add_section(c, OPERAND("cube", "cube", COPYOUT, 0), NULL, cube, sizeof cube, 3, block);
  accord_enter(c);
  accord_close(c);
  for (int i = 0; i < 60; i++)
    changed += cube[i / 20][i / 5 % 4][i % 5] != 0;
  assert_int_equal(changed, 12);
  assert_true(cube[1][1][2] && cube[2][2][4]);
}

TEST(a_table_of_pointers_is_rebuilt_on_the_device) {
  int first[3] = {1, 2, 3}, second[3] = {4, 5, 6}, *rows[] = {first, NULL, second}, **table = rows;
  AccordDimension dimensions[] = {{0, 3, sizeof(int *), 1}, {1, 2, sizeof(int), 0}};
  AccordConstruct *c = OPEN(DATA);
  int32_t operand = accord_add_section(c, OPERAND("table", "table", COPY, 0), (void *)&table,
                                       (void *)table, -1, 2, dimensions);
  accord_enter(c);
  int **device = accord_translate(c, operand);
  assert_null(device[1]);
  device[2][2] += device[0][1];
  assert_int_equal(second[2], 6);
  accord_close(c);
  assert_int_equal(second[2], 8);
  assert_ptr_equal(rows[2], second);
}

TEST(empty_and_null_operands_do_nothing) {
  int value = 0, *data = &value, *null = NULL;
  DIRECTIVE(DATA, SECTION(c, COPY, data, 0, 0), SECTION(c, PRESENT, data, 0, 0),
            SECTION(c, PRESENT, null, 0, 9), DESCRIBED(c, COPY, NULL, NULL, NULL));
  DIRECTIVE(EXIT_DATA, SECTION(c, COPYOUT, data, 0, 1));
  DIRECTIVE(UPDATE, SET(c, IF_PRESENT, 1), SECTION(c, UPDATE_HOST, data, 0, 1));
  DIRECTIVE(ENTER_DATA, SET(c, IF, 0), SECTION(c, COPYIN, data, 0, 1));
  assert_false(acc_is_present(data, sizeof value));
  assert_true(acc_is_present(null, 0));
  assert_false(acc_is_present(null, 4));
}

static int *translated(int *pointer) {
  AccordConstruct *c = OPEN(PARALLEL);
  int32_t operand = IMPLICIT_POINTER(c, pointer);
  accord_enter(c);
  int *address = accord_translate(c, operand);
  accord_close(c);
  return address;
}

TEST(implicit_pointers_find_their_data) {
  int values[16], *data = values;
  assert_ptr_equal(translated(data), data);
  DIRECTIVE(ENTER_DATA, SECTION(c, CREATE, data, 4, 4));
  int *address = acc_deviceptr(data + 4);
  assert_ptr_equal(translated(data), address - 4);
  assert_ptr_equal(translated(data + 5), address + 1);
  assert_ptr_equal(translated(data + 8), address + 4);
  assert_ptr_equal(translated(address), address);
  AccordConstruct *region = OPEN(DATA);
  SECTION(region, CREATE, data, 10, 2);
  accord_enter(region);
  assert_ptr_equal(translated(data) + 10, acc_deviceptr(data + 10));
  accord_close(region);
  DIRECTIVE(EXIT_DATA, SECTION(c, DELETE, data, 4, 4));
}

TEST(aliases_with_inferred_extents_share_one_copy) {
  int values[8] = {0}, *low = values, *high = values + 2;
  AccordConstruct *c = OPEN(KERNELS);
  int32_t first = IMPLICIT_POINTER(c, low), second = IMPLICIT_POINTER(c, high);
  accord_infer_extent(c, first, 0, 4 * sizeof(int), 0, 4 * sizeof(int));
  accord_infer_extent(c, second, 0, 6 * sizeof(int), 0, 6 * sizeof(int));
  accord_enter(c);
  assert_ptr_equal((int *)accord_translate(c, first) + 2, accord_translate(c, second));
  ((int *)accord_translate(c, second))[5] = 1;
  accord_close(c);
  assert_int_equal(values[7], 1);
}

TEST(a_write_through_a_pointer_reaches_an_implicit_copyin) {
  static const int constants[2] = {1, 2};
  int values[2] = {0}, *pointer = values + 1, *constant = (int *)constants;
  AccordConstruct *c = OPEN(PARALLEL);
  int32_t operand = IMPLICIT_POINTER(c, pointer);
  IMPLICIT_POINTER(c, constant);
  FLAGGED(c, COPYIN, values, ACCORD_OPERAND_IMPLICIT);
  FLAGGED(c, COPYIN, *(int (*)[2])constant, ACCORD_OPERAND_IMPLICIT);
  accord_enter(c);
  *(int *)accord_translate(c, operand) = 3;
  accord_close(c);
  assert_int_equal(values[1], 3);
}

TEST(an_implicit_operand_yields_to_a_clause) {
  int value = 1;
  AccordConstruct *c = OPEN(PARALLEL);
  int32_t operand = IMPLICIT(c, value);
  WHOLE(c, COPYIN, value);
  accord_enter(c);
  *(int *)accord_translate(c, operand) = 2;
  accord_close(c);
  assert_int_equal(value, 1);
}

TEST(results_and_firstprivate_copies_stay_out_of_the_table) {
  int sum = 1, seed = 2, fetched;
  AccordConstruct *c = OPEN(PARALLEL);
  int32_t result = FLAGGED(c, COPY, sum, ACCORD_OPERAND_IMPLICIT | ACCORD_OPERAND_RESULT);
  int32_t copy = WHOLE(c, FIRSTPRIVATE, seed);
  accord_enter(c);
  assert_int_equal(accord_device_current()->present.count, 0);
  *(int *)accord_translate(c, result) += (*(int *)accord_translate(c, copy))++;
  accord_fetch_scalar(c, &sum, &fetched, sizeof sum);
  accord_close(c);
  assert_true(fetched == 3 && sum == 3 && seed == 2);
}

TEST(zero_clears_only_new_memory) {
  int value = 1;
  AccordConstruct *region = OPEN(DATA);
  FLAGGED(region, COPYOUT, value, ACCORD_OPERAND_ZERO);
  accord_enter(region);
  ON_DEVICE(value) += 5;
  DIRECTIVE(DATA, FLAGGED(c, CREATE, value, ACCORD_OPERAND_ZERO));
  accord_close(region);
  assert_int_equal(value, 5);
}

TEST(a_false_if_runs_on_the_hosts_memory) {
  int value = 1;
  acc_copyin(&value, sizeof value);
  AccordConstruct *c = OPEN(PARALLEL);
  SET(c, IF, 0);
  int32_t operand = WHOLE(c, COPY, value);
  accord_enter(c);
  launch(c, KERNEL(increment, FLAT), accord_translate(c, operand), 1);
  accord_close(c);
  assert_true(value == 2 && ON_DEVICE(value) == 1);
  acc_delete(&value, sizeof value);
}

TEST(mapped_memory_stays_the_programs_own) {
  int values[4] = {1, 2, 3, 4}, *address = acc_malloc(sizeof values);
  acc_map_data(values, address, sizeof values);
  acc_update_device(values, sizeof values);
  acc_delete_finalize(values, sizeof values);
  assert_ptr_equal(acc_hostptr(address + 3), values + 3);
  acc_unmap_data(values);
  assert_null(acc_deviceptr(values));
  assert_int_equal(address[3], 4);
  acc_free(address);
}

TEST(a_local_declare_follows_the_allocation) {
  int first[4], second[6];
  Descriptor array = vector(NULL, 0, 1);
  AccordConstruct *c = OPEN(DECLARE);
  DESCRIBED(c, CREATE, &array, &array, NULL);
  accord_enter(c);
  array = vector(first, 4, 1);
  assert_true(acc_is_present(first, sizeof first));
  array = vector(second, 6, 1);
  assert_true(acc_is_present(second, sizeof second) && !acc_is_present(first, 1));
  accord_close(c);
}

TEST(a_million_mappings_fit) {
  enum { COUNT = 1000000 };
  int *values = malloc(COUNT * sizeof *values);
  for (int64_t i = 0; i < COUNT; i++) {
    int64_t scattered = i * 7919 % COUNT;
    values[scattered] = (int)scattered;
    acc_copyin(&values[scattered], sizeof *values);
  }
  assert_in_range(accord_device_current()->present.by_host->height, 20, 29);
  for (int i = 0; i < COUNT; i++) {
    assert_int_equal(ON_DEVICE(values[i]), i);
    acc_delete(&values[i], sizeof *values);
  }
  free(values);
}

// Declarations last, so this test comes last.
TEST(global_declarations_reach_each_start_of_a_device) {
  static int constant = 7, first[4], second[4];
  static Descriptor old, new;
  old = new = vector(NULL, 0, 1);
  DIRECTIVE(DECLARE_GLOBAL, WHOLE(c, COPYIN, constant), DESCRIBED(c, CREATE, &old, &old, NULL),
            DESCRIBED(c, CREATE, &new, &new, NULL));
  old = vector(first, 4, 1);
  new = vector(second, 4, 1);
  ON_DEVICE(first)[0] = 5;
  old.of.base = (char *)second;
  new.of.base = (char *)first;
  assert_int_equal(*(int *)ON_DEVICE(new).of.base, 5);
  new.of.base = NULL;
  assert_false(acc_is_present(first, 1) || ON_DEVICE(new).of.base);
  acc_shutdown(acc_device_sim);
  assert_int_equal(ON_DEVICE(constant), 7);
  assert_ptr_equal(ON_DEVICE(old).of.base, acc_deviceptr(second));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      ON_SIM(data_moves_only_when_both_counts_pass_zero),
      ON_SIM(copyin_and_copyout_make_copy_in_either_order),
      ON_SIM(members_may_come_before_their_parent),
      ON_SIM(an_implicit_object_takes_in_the_members_that_clauses_name),
      ON_SIM(update_leaves_attached_pointers_alone),
      ON_SIM(attachments_are_counted),
      ON_SIM(a_descriptor_travels_whole_with_a_biased_base),
      ON_SIM(strided_sections_move_only_their_elements),
      ON_SIM(a_block_of_a_cube_moves_row_by_row),
      ON_SIM(a_table_of_pointers_is_rebuilt_on_the_device),
      ON_SIM(empty_and_null_operands_do_nothing),
      ON_SIM(implicit_pointers_find_their_data),
      ON_SIM(aliases_with_inferred_extents_share_one_copy),
      ON_SIM(a_write_through_a_pointer_reaches_an_implicit_copyin),
      ON_SIM(an_implicit_operand_yields_to_a_clause),
      ON_SIM(results_and_firstprivate_copies_stay_out_of_the_table),
      ON_SIM(zero_clears_only_new_memory),
      ON_SIM(a_false_if_runs_on_the_hosts_memory),
      ON_SIM(mapped_memory_stays_the_programs_own),
      ON_SIM(a_local_declare_follows_the_allocation),
      ON_SIM(a_million_mappings_fit),
      cmocka_unit_test_setup(global_declarations_reach_each_start_of_a_device, use_sim),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
