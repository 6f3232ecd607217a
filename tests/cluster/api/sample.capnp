@0xc9d1b7e2a4f35a61;

struct Sample {
  name @0 :Text;
  values @1 :List(Int32);
}
